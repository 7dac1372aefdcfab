// Sets of rows that answer: how much of their weight has a higher, and an equal, score than this?
//
// count_pairs is quicker for one sum over all pairs. These serve sums over many parts of them, from
// a single ranking of the scores.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>
#include <vector>

#include "detail/places.hpp"
#include "pairs/fenwick_tree.hpp"

namespace concordant {

template <class Weight>
struct Standing {
  Weight balance;  // The weight above, less that below.
  Weight equal;
};

// With whole weights every row counts 1, and 64 places share a word and a leaf of the tree, which
// keeps a million of them in cache.
template <class Weight>
struct SetStorage {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  static constexpr unsigned kShift = kWhole ? 6 : 0;
  using Leaf = std::conditional_t<kWhole, std::uint64_t, double>;
  using Amount = std::conditional_t<kWhole, bool, double>;  // What one row weighs.

  static std::size_t leaves_for(std::size_t places) { return (places >> kShift) + 1; }

  std::vector<FenwickNode<Weight>> nodes;
  std::vector<Leaf> leaves;
};

template <class Weight, class Tree>
class ScoreSet {
  using Storage = SetStorage<Weight>;
  static constexpr unsigned kShift = Storage::kShift;

 public:
  ScoreSet(std::size_t places, Storage& storage)
      : tree_(Storage::leaves_for(places), storage.nodes), storage_(&storage) {
    storage.leaves.assign(Storage::leaves_for(places), 0);
    leaves_ = storage.leaves.data();
  }

  Weight total() const { return total_; }

  CONCORDANT_INLINE void add(Place place, typename Storage::Amount amount) {
    const std::size_t leaf = place.own >> kShift;
    if constexpr (Storage::kWhole) {
      leaves_[leaf] |= std::uint64_t{amount} << place.own % 64;
    } else {
      leaves_[leaf] += amount;
    }
    tree_.add(leaf, amount);
    total_ += amount;
  }

  // Fills an empty set with whole weights, a leaf at a time.
  CONCORDANT_INLINE void fill(std::span<const Place> places)
    requires Storage::kWhole
  {
    for (const Place& place : places) {
      leaves_[place.own >> kShift] |= std::uint64_t{1} << place.own % 64;
    }
    for (std::size_t leaf = 0; leaf < storage_->leaves.size(); ++leaf) {
      tree_.add(leaf, std::popcount(leaves_[leaf]));
    }
    total_ = static_cast<Weight>(places.size());
  }

  // Every place in the set must be some place_at(i), with i below `count`.
  template <class PlaceAt>
  CONCORDANT_INLINE void clear(std::size_t count, const PlaceAt& place_at) {
    if (count > storage_->leaves.size() / 8) {
      std::fill(storage_->leaves.begin(), storage_->leaves.end(), 0);
      std::fill(storage_->nodes.begin(), storage_->nodes.end(), FenwickNode<Weight>{});
      count = 1;  // The tree's root is not among its stored nodes.
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t leaf = place_at(i).own >> kShift;
      leaves_[leaf] = 0;
      tree_.erase(leaf);
    }
    total_ = 0;
  }

  CONCORDANT_INLINE Standing<Weight> standing(Place place) const {
    const Weight at_first = from_minus_before(place.first);
    if (place.last == place.first + 1) {
      return {at_first - weight_at(place.first), weight_at(place.first)};
    }
    using Wide = std::conditional_t<Storage::kWhole, std::int64_t, double>;
    const auto equal = static_cast<Weight>((Wide{at_first} - from_minus_before(place.last)) / 2);
    return {at_first - equal, equal};
  }

 private:
  CONCORDANT_INLINE Weight weight_at(Row place) const {
    if constexpr (Storage::kWhole) {
      return static_cast<Weight>(leaves_[place >> kShift] >> place % 64 & 1);
    } else {
      return leaves_[place];
    }
  }

  CONCORDANT_INLINE Weight from_minus_before(Row place) const {
    const auto leaf = leaves_[place >> kShift];
    const Weight others = tree_.above_minus_below(place >> kShift);
    if constexpr (Storage::kWhole) {
      return others + (2 * std::popcount(leaf >> place % 64) - std::popcount(leaf));
    } else {
      return others + leaf;
    }
  }

  Tree tree_;
  Storage* storage_;
  typename Storage::Leaf* leaves_;
  Weight total_ = 0;
};

// Calls use(std::type_identity of the set) with a set that is deep enough for so many places.
template <class Weight, class Use>
void with_set_type(std::size_t places, const Use& use) {
  const auto call = [&]<unsigned kLevels>() {
    using Tree = FenwickTree<Weight, kLevels>;
    if (SetStorage<Weight>::leaves_for(places) > Tree::kCapacity) return false;
    use(std::type_identity<ScoreSet<Weight, Tree>>{});
    return true;
  };
  call.template operator()<5>() || call.template operator()<7>() || call.template operator()<11>();
}

}  // namespace concordant
