// Sets of rows that answer: how much of their weight has a higher, and an equal, score than this?
//
// count_pairs is quicker for one sum over all pairs. These serve sums over many parts of them, from
// a single ranking of the scores.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <vector>

#include "base/buffer.hpp"
#include "concordance/ranks.hpp"
#include "pairs/fenwick_tree.hpp"

namespace concordant {

template <class Weight>
struct WeightsAround {
  Weight above_minus_below;
  Weight equal;
};

// Neighbouring ranks share a leaf of the tree, which keeps the tree small.
template <class Weight>
struct Leaf;

// With whole weights every row counts 1, or at its entry -1, and a million ranks fit in cache.
template <>
struct Leaf<std::int32_t> {
  using Amount = std::int8_t;
  static constexpr unsigned kRanks = 64;

  CONCORDANT_INLINE void add(unsigned rank, Amount amount) {
    plus |= std::uint64_t{amount > 0} << rank;
    minus |= std::uint64_t{amount < 0} << rank;
  }
  CONCORDANT_INLINE std::int32_t at(unsigned rank) const {
    return static_cast<std::int32_t>(plus >> rank & 1) -
           static_cast<std::int32_t>(minus >> rank & 1);
  }
  CONCORDANT_INLINE std::int32_t from(unsigned rank) const {
    return std::popcount(plus >> rank) - std::popcount(minus >> rank);
  }

  std::uint64_t plus, minus;
};

// One cache line.
template <>
struct Leaf<double> {
  using Amount = double;
  static constexpr unsigned kRanks = kFanOut;

  CONCORDANT_INLINE void add(unsigned rank, double weight) {
    static constexpr double kOnesThenZeros[2 * kRanks] = {1, 1, 1, 1, 1, 1, 1, 1};
    sums_from.add(kOnesThenZeros + (kRanks - 1 - rank), weight);
  }
  CONCORDANT_INLINE double at(unsigned rank) const {
    return from(rank) - from((rank + 1) % kRanks) * (rank + 1 < kRanks);
  }
  CONCORDANT_INLINE double from(unsigned rank) const {
    double sum;
    std::memcpy(&sum, reinterpret_cast<const char*>(&sums_from) + rank * sizeof sum, sizeof sum);
    return sum;
  }

  FenwickNode<double> sums_from;
};

template <class Weight>
struct SetStorage {
  static std::size_t leaves_for(std::size_t ranks) { return ranks / Leaf<Weight>::kRanks + 1; }

  std::vector<FenwickNode<Weight>> nodes;
  Buffer<Leaf<Weight>> leaves;
};

template <class Weight, class Tree>
class ScoreSet {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  static constexpr unsigned kRanks = Leaf<Weight>::kRanks;

 public:
  ScoreSet(std::size_t ranks, SetStorage<Weight>& storage)
      : leaves_(storage.leaves.at_least(storage.leaves_for(ranks)), storage.leaves_for(ranks)),
        tree_(leaves_.size(), storage.nodes),
        nodes_(storage.nodes) {
    std::fill(leaves_.begin(), leaves_.end(), Leaf<Weight>{});
  }

  Weight total() const { return total_; }

  // Fetches what this rank will soon need.
  CONCORDANT_INLINE void expect([[maybe_unused]] const Rank& rank) const {
    if constexpr (!kWhole) {
      prefetch(&leaves_[rank.distinct / kRanks]);
      tree_.expect(rank.distinct / kRanks);
    }
  }

  CONCORDANT_INLINE void add(Rank rank, typename Leaf<Weight>::Amount amount) {
    leaves_[rank.distinct / kRanks].add(rank.distinct % kRanks, amount);
    tree_.add(rank.distinct / kRanks, amount);
    total_ += amount;
  }

  // Fills an empty set, a leaf at a time.
  template <class AmountAt>
  CONCORDANT_INLINE void fill(const Rank* ranks, Range positions, const AmountAt& amount_at) {
    for (auto [p, end] = positions; p < end; ++p) {
      leaves_[ranks[p].distinct / kRanks].add(ranks[p].distinct % kRanks, amount_at(p));
    }
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      tree_.add(leaf, leaves_[leaf].from(0));
      total_ += leaves_[leaf].from(0);
    }
  }

  // Every rank in the set must be some rank_at(i), with i below `count`.
  template <class RankAt>
  CONCORDANT_INLINE void clear(std::size_t count, const RankAt& rank_at) {
    if (count > leaves_.size() / 8) {
      std::fill(leaves_.begin(), leaves_.end(), Leaf<Weight>{});
      std::fill(nodes_.begin(), nodes_.end(), FenwickNode<Weight>{});
      count = 1;  // The tree's root is not among its stored nodes.
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t leaf = rank_at(i).distinct / kRanks;
      leaves_[leaf] = {};
      tree_.erase(leaf);
    }
    total_ = 0;
  }

  CONCORDANT_INLINE WeightsAround<Weight> around(Rank rank) const {
    using Wide = std::conditional_t<kWhole, std::int64_t, double>;
    const Weight at_first = from_minus_before(rank.first);
    const Weight equal =
        rank.last == rank.first + 1
            ? leaves_[rank.first / kRanks].at(rank.first % kRanks)
            : static_cast<Weight>((Wide{at_first} - from_minus_before(rank.last)) / 2);
    return {at_first - equal, equal};
  }

 private:
  CONCORDANT_INLINE Weight from_minus_before(Row rank) const {
    const Leaf<Weight>& leaf = leaves_[rank / kRanks];
    return tree_(rank / kRanks) + (2 * leaf.from(rank % kRanks) - leaf.from(0));
  }

  std::span<Leaf<Weight>> leaves_;
  Tree tree_;
  std::span<FenwickNode<Weight>> nodes_;
  Weight total_ = 0;
};

// Calls use(std::type_identity of the set) with a set that is deep enough for so many ranks.
template <class Weight, class Use>
void with_set_type(std::size_t ranks, const Use& use) {
  const auto call = [&]<unsigned kLevels>() {
    using Tree = FenwickTree<Weight, kLevels>;
    if (SetStorage<Weight>::leaves_for(ranks) > Tree::kCapacity) return false;
    use(std::type_identity<ScoreSet<Weight, Tree>>{});
    return true;
  };
  call.template operator()<5>() || call.template operator()<7>() || call.template operator()<11>();
}

}  // namespace concordant
