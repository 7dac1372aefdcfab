// A wide Fenwick tree that answers: how much more weight lies above this rank than below it?
//
// A node keeps that balance for each of its children, among the siblings alone. Adding a weight
// is one vector addition a level, a query is one load a level, and neither branches on the data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "base/cpu.hpp"
#include "base/vector.hpp"

namespace concordant {

inline constexpr unsigned kFanOutBits = 3;
inline constexpr unsigned kFanOut = 1 << kFanOutBits;

template <class Weight>
struct alignas(kFanOut * sizeof(Weight)) FenwickNode {
  using Vector = typename Simd<Weight>::Vector;
  static constexpr std::size_t kVectors = kFanOut / Simd<Weight>::kLanes;
  Vector balance[kVectors];

  CONCORDANT_INLINE void add(const Weight* signs, Weight weight) {
    for (std::size_t i = 0; i < kVectors; ++i) {
      Vector sign;
      std::memcpy(&sign, signs + i * Simd<Weight>::kLanes, sizeof sign);
      balance[i] += weight * sign;
    }
  }
  CONCORDANT_INLINE void copy_to(FenwickNode& other) const {
    for (std::size_t i = 0; i < kVectors; ++i) other.balance[i] = balance[i];
  }
};

template <class Weight, unsigned kLevels>
class FenwickTree {
  using Node = FenwickNode<Weight>;
  static_assert(sizeof(Node) == kFanOut * sizeof(Weight));

 public:
  static constexpr std::uint64_t kCapacity = std::uint64_t{1} << (kFanOutBits * kLevels);

  // An empty tree over ranks below `ranks`, living in `storage`.
  FenwickTree(std::size_t ranks, std::vector<Node>& storage) {
    std::size_t first[kLevels + 1] = {};
    for (unsigned l = 0; l < kLevels; ++l) {
      ranks = (ranks + kFanOut - 1) / kFanOut;
      first[l + 1] = first[l] + ranks;
    }
    storage.assign(first[kLevels], Node{});
    for (unsigned l = 0; l < kLevels; ++l) level_[l] = storage.data() + first[l];
  }

  // A bool weight picks a row of zeros or of signs, which spares the multiplication.
  template <class Amount>
  CONCORDANT_INLINE void add(std::size_t rank, Amount amount) {
    const auto add_to = [&](Node& node) {
      if constexpr (std::is_same_v<Amount, bool>) {
        node.add(kSigns[amount * kFanOut + rank % kFanOut].data(), 1);
      } else {
        node.add(kSigns[kFanOut + rank % kFanOut].data(), amount);
      }
    };
    for (unsigned l = 0; l + 1 < kLevels; ++l, rank /= kFanOut) add_to(level_[l][rank / kFanOut]);
    add_to(root_);
    root_.copy_to(*level_[kLevels - 1]);
  }

  // Doing this for every rank that was added empties the tree, without a trace of rounding.
  CONCORDANT_INLINE void erase(std::size_t rank) {
    for (unsigned l = 0; l < kLevels; ++l) level_[l][rank /= kFanOut] = Node{};
    root_ = Node{};
  }

  // Only the lowest level is too large for the cache.
  CONCORDANT_INLINE void expect(std::size_t rank) const { prefetch(level_[0] + rank / kFanOut); }

  CONCORDANT_INLINE Weight above_minus_below(std::size_t rank) const {
    Weight balance = 0;
    for (unsigned l = 0; l < kLevels; ++l, rank /= kFanOut) {
      // Nodes have no padding, so a level's bytes hold its balances in the order of their ranks.
      Weight of_level;
      std::memcpy(&of_level, reinterpret_cast<const char*>(level_[l]) + rank * sizeof(Weight),
                  sizeof(Weight));
      balance += of_level;
    }
    return balance;
  }

 private:
  alignas(Node) static constexpr auto kSigns = [] {
    std::array<std::array<Weight, kFanOut>, 2 * kFanOut> signs{};
    for (unsigned added = 0; added < kFanOut; ++added) {
      for (unsigned child = 0; child < kFanOut; ++child) {
        signs[kFanOut + added][child] = (added > child) - (added < child);
      }
    }
    return signs;
  }();

  Node* level_[kLevels];
  Node root_{};  // Every addition reaches it, so it is summed in registers and only stored.
};

// Calls `use` with the shallowest tree that holds `ranks`. A fixed depth lets its loops unroll.
template <unsigned kLevels = 3, class Weight, class Use>
CONCORDANT_INLINE void with_tree(std::size_t ranks, std::vector<FenwickNode<Weight>>& storage,
                                 const Use& use) {
  using Tree = FenwickTree<Weight, kLevels>;
  constexpr unsigned kDeepest = 11;
  if constexpr (kLevels < kDeepest) {
    if (ranks > Tree::kCapacity) {
      return with_tree<(kLevels < 6 ? kLevels + 1 : kDeepest)>(ranks, storage, use);
    }
  }
  vectorised([&] {
    Tree tree(ranks, storage);
    use(tree);
  });
}

}  // namespace concordant
