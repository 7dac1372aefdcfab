// A wide Fenwick tree for each stratum: how much weight lies below a rank, or above it?
//
// A node keeps, for each of its children, the weight of its siblings on that side.
#pragma once

#include "pairs/fenwick_tree.hpp"
#include "timeline/time_codes.hpp"

namespace concordant {

enum class Side { kBelow, kAbove };

template <class Weight, Side kSide>
class RankTree {
  using Node = FenwickNode<Weight>;
  static_assert(kFanOutBits == kBitsPerLevel);
  static constexpr unsigned kMostLevels = 6;

 public:
  // It starts with this weight at each rank, and lives in `storage`.
  RankTree(std::vector<Weight> by_rank, unsigned levels, std::vector<Node>& storage)
      : levels_(levels) {
    std::size_t first[kMostLevels + 1] = {};
    for (std::size_t l = 0, nodes = by_rank.size(); l < levels; ++l) {
      nodes = (nodes + kFanOut - 1) / kFanOut;
      first[l + 1] = first[l] + nodes;
    }
    storage.resize(first[levels]);
    for (unsigned l = 0; l < levels; ++l) {
      level_[l] = storage.data() + first[l];
      by_rank.resize((first[l + 1] - first[l]) * kFanOut);
      for (std::size_t node = 0; node < first[l + 1] - first[l]; ++node) {
        Weight beside[kFanOut], total = 0;
        for (unsigned step = 0; step < kFanOut; ++step) {
          const unsigned child = kSide == Side::kBelow ? step : kFanOut - 1 - step;
          beside[child] = total;
          total += by_rank[node * kFanOut + child];
        }
        std::memcpy(level_[l][node].balance, beside, sizeof beside);
        by_rank[node] = total;
      }
      by_rank.resize(first[l + 1] - first[l]);
    }
  }

  CONCORDANT_INLINE void add(std::size_t rank, Weight amount) const {
    for_each_level([&](unsigned l) {
      level_[l][rank / kFanOut].add(kSees[rank % kFanOut].data(), amount);
      rank /= kFanOut;
    });
  }

  CONCORDANT_INLINE Weight operator()(std::size_t rank) const {
    Weight total = 0;
    for_each_level([&](unsigned l) {
      Weight of_level;
      std::memcpy(&of_level, reinterpret_cast<const char*>(level_[l]) + rank * sizeof(Weight),
                  sizeof(Weight));
      total += of_level;
      rank /= kFanOut;
    });
    return total;
  }

 private:
  // Its bound is a constant, so it unrolls.
  template <class Visit>
  CONCORDANT_INLINE void for_each_level(const Visit& visit) const {
    for (unsigned l = 0; l < kMostLevels; ++l) {
      visit(l);
      if (l + 1 == levels_) break;
    }
  }

  // Which children see a weight that is added to each.
  alignas(Node) static constexpr auto kSees = [] {
    std::array<std::array<Weight, kFanOut>, kFanOut> sees{};
    for (unsigned added = 0; added < kFanOut; ++added) {
      for (unsigned child = 0; child < kFanOut; ++child) {
        sees[added][child] = kSide == Side::kBelow ? added < child : added > child;
      }
    }
    return sees;
  }();

  Node* level_[kMostLevels] = {};
  unsigned levels_;
};

}  // namespace concordant
