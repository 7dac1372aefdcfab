// A wide Fenwick tree: how much weight lies below a rank, or above it?
//
// A node keeps the answer for each of its children, among the siblings alone. Adding a weight is
// one vector addition a level, a query is one load a level, and neither branches on the data.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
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
  Vector sums[kVectors];

  CONCORDANT_INLINE void add(const Weight* signs, Weight weight) {
    for (std::size_t i = 0; i < kVectors; ++i) {
      Vector sign;
      std::memcpy(&sign, signs + i * Simd<Weight>::kLanes, sizeof sign);
      sums[i] += weight * sign;
    }
  }
  CONCORDANT_INLINE void copy_to(FenwickNode& other) const {
    for (std::size_t i = 0; i < kVectors; ++i) other.sums[i] = sums[i];
  }
};

enum class Side { kBelow, kAbove, kAboveMinusBelow };

// For a forest: a tree for each stratum, whose depth is known only at run time.
inline constexpr unsigned kAnyDepth = 0;

template <class Weight, unsigned kLevels, Side kSide = Side::kAboveMinusBelow>
class FenwickTree {
  using Node = FenwickNode<Weight>;
  static_assert(sizeof(Node) == kFanOut * sizeof(Weight));
  static constexpr bool kHasOneRoot = kLevels != kAnyDepth;
  static constexpr unsigned kMostLevels = kHasOneRoot ? kLevels : 6;
  template <class, unsigned, Side>
  friend class FenwickTree;

 public:
  static constexpr std::uint64_t kCapacity = std::uint64_t{1} << (kFanOutBits * kLevels);

  // An empty tree over ranks below `ranks`, living in `storage`.
  FenwickTree(std::size_t ranks, std::vector<Node>& storage, unsigned levels = kLevels)
      : levels_(levels) {
    std::size_t first[kMostLevels + 1] = {};
    for_each_level([&](unsigned l) {
      ranks = (ranks + kFanOut - 1) / kFanOut;
      first[l + 1] = first[l] + ranks;
    });
    storage.assign(first[levels], Node{});
    for_each_level([&](unsigned l) { level_[l] = storage.data() + first[l]; });
  }

  // The only tree of a forest, once its depth is known. Both share their storage.
  template <unsigned kOfForest>
    requires(kOfForest != kLevels)
  explicit FenwickTree(const FenwickTree<Weight, kOfForest, kSide>& forest) : levels_(kLevels) {
    static_assert(kHasOneRoot && kOfForest == kAnyDepth);
    std::copy_n(forest.level_, kLevels, level_);
    level_[kLevels - 1]->copy_to(root_);
  }

  // Fills an empty tree with a weight for each rank, and leaves nothing of use in those.
  void fill(std::span<Weight> weights) {
    for_each_level([&](unsigned l) {
      for (std::size_t i = 0; i < weights.size(); ++i) {
        const Weight weight = std::exchange(weights[i], 0);
        node_of(l, i).add(signs_of(kSigns.data(), i), weight);
        weights[i / kFanOut] += weight;
      }
      weights = weights.first((weights.size() + kFanOut - 1) / kFanOut);
    });
    if constexpr (kHasOneRoot) level_[kLevels - 1]->copy_to(root_);
  }

  // A bool weight picks zeros or signs, which spares the multiplication.
  template <class Amount>
  CONCORDANT_INLINE void add(std::size_t rank, Amount amount) {
    constexpr bool kIsFlag = std::is_same_v<Amount, bool>;
    const Weight* signs = kSigns.data() + (kIsFlag && !amount) * 2 * kFanOut;
    const Weight weight = kIsFlag ? 1 : static_cast<Weight>(amount);
    for_each_level([&](unsigned l) {
      if (l + 1 == kLevels) {
        root_.add(signs - rank + (kFanOut - 1), weight);
        root_.copy_to(*level_[l]);
      } else {
        node_of(l, rank).add(signs_of(signs, rank), weight);
      }
      rank /= kFanOut;
    });
  }

  // Doing this for every rank that was added empties the tree, without a trace of rounding.
  CONCORDANT_INLINE void erase(std::size_t rank) {
    for_each_level([&](unsigned l) { level_[l][rank /= kFanOut] = Node{}; });
    root_ = Node{};
  }

  // Only the lowest level is too large for the cache.
  CONCORDANT_INLINE void expect(std::size_t rank) const { prefetch(level_[0] + rank / kFanOut); }

  // The weight on the tree's side of this rank.
  CONCORDANT_INLINE Weight operator()(std::size_t rank) const {
    Weight total = 0;
    for_each_level([&](unsigned l) {
      // Nodes have no padding, so a level's bytes hold its sums in the order of their ranks.
      Weight of_level;
      std::memcpy(&of_level, reinterpret_cast<const char*>(level_[l]) + rank * sizeof(Weight),
                  sizeof(Weight));
      total += of_level;
      rank /= kFanOut;
    });
    return total;
  }

 private:
  // The loop's bound is a constant, so it unrolls.
  template <class Visit>
  CONCORDANT_INLINE void for_each_level(const Visit& visit) const {
    for (unsigned l = 0; l < kMostLevels; ++l) {
      visit(l);
      if (!kHasOneRoot && l + 1 == levels_) break;
    }
  }

  // Written so that the compiler needs no shift for the address.
  CONCORDANT_INLINE Node& node_of(unsigned level, std::size_t rank) const {
    const std::size_t first_sibling = rank & ~std::size_t{kFanOut - 1};
    return *reinterpret_cast<Node*>(reinterpret_cast<char*>(level_[level]) +
                                    first_sibling * sizeof(Weight));
  }

  // What each child sees of a weight that is added to one of them is a window on these. As many
  // zeros follow them.
  alignas(64) static constexpr auto kSigns = [] {
    std::array<Weight, 4 * kFanOut> signs{};
    for (unsigned child = 0; child + 1 < kFanOut; ++child) {
      signs[child] = kSide != Side::kBelow;
      signs[kFanOut + child] = kSide == Side::kAboveMinusBelow ? -1 : kSide == Side::kBelow;
    }
    return signs;
  }();
  CONCORDANT_INLINE static const Weight* signs_of(const Weight* signs, std::size_t rank) {
    return signs + (~rank & (kFanOut - 1));
  }

  Node* level_[kMostLevels] = {};
  unsigned levels_;
  Node root_{};  // Every addition reaches a single root, so that is summed in registers.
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
