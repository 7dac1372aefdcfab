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
#include "detail/places.hpp"
#include "pairs/fenwick_tree.hpp"

namespace concordant {

template <class Weight>
struct Standing {
  Weight balance;  // The weight above, less that below.
  Weight equal;
};

// Neighbouring places share a leaf of the tree, which keeps the tree small.
template <class Weight>
struct Leaf;

// With whole weights every row counts 1, and a million places fit in cache.
template <>
struct Leaf<std::int32_t> {
  using Amount = bool;
  static constexpr unsigned kPlaces = 64;

  CONCORDANT_INLINE void add(unsigned place, bool counts) {
    bits |= std::uint64_t{counts} << place;
  }
  CONCORDANT_INLINE std::int32_t at(unsigned place) const { return bits >> place & 1; }
  CONCORDANT_INLINE std::int32_t from(unsigned place) const { return std::popcount(bits >> place); }

  std::uint64_t bits;
};

// One cache line.
template <>
struct Leaf<double> {
  using Amount = double;
  static constexpr unsigned kPlaces = kFanOut;

  CONCORDANT_INLINE void add(unsigned place, double weight) {
    static constexpr double kOnesThenZeros[2 * kPlaces] = {1, 1, 1, 1, 1, 1, 1, 1};
    sums_from.add(kOnesThenZeros + (kPlaces - 1 - place), weight);
  }
  CONCORDANT_INLINE double at(unsigned place) const {
    return from(place) - from((place + 1) % kPlaces) * (place + 1 < kPlaces);
  }
  CONCORDANT_INLINE double from(unsigned place) const {
    double sum;
    std::memcpy(&sum, reinterpret_cast<const char*>(&sums_from) + place * sizeof sum, sizeof sum);
    return sum;
  }

  FenwickNode<double> sums_from;
};

template <class Weight>
struct SetStorage {
  static std::size_t leaves_for(std::size_t places) { return places / Leaf<Weight>::kPlaces + 1; }

  std::vector<FenwickNode<Weight>> nodes;
  Buffer<Leaf<Weight>> leaves;
};

template <class Weight, class Tree>
class ScoreSet {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  static constexpr unsigned kPlaces = Leaf<Weight>::kPlaces;

 public:
  ScoreSet(std::size_t places, SetStorage<Weight>& storage)
      : leaves_(storage.leaves.at_least(storage.leaves_for(places)), storage.leaves_for(places)),
        tree_(leaves_.size(), storage.nodes),
        nodes_(storage.nodes) {
    std::fill(leaves_.begin(), leaves_.end(), Leaf<Weight>{});
  }

  Weight total() const { return total_; }

  // Fetches what this place will soon need.
  CONCORDANT_INLINE void expect([[maybe_unused]] const Place& place) const {
    if constexpr (!kWhole) {
      prefetch(&leaves_[place.own / kPlaces]);
      tree_.expect(place.own / kPlaces);
    }
  }

  CONCORDANT_INLINE void add(Place place, typename Leaf<Weight>::Amount amount) {
    leaves_[place.own / kPlaces].add(place.own % kPlaces, amount);
    tree_.add(place.own / kPlaces, amount);
    total_ += amount;
  }

  // Fills an empty set, a leaf at a time, with rows that each count 1.
  CONCORDANT_INLINE void fill(std::span<const Place> places) {
    for (const Place& place : places) leaves_[place.own / kPlaces].add(place.own % kPlaces, 1);
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf)
      tree_.add(leaf, leaves_[leaf].from(0));
    total_ = static_cast<Weight>(places.size());
  }

  // Every place in the set must be some place_at(i), with i below `count`.
  template <class PlaceAt>
  CONCORDANT_INLINE void clear(std::size_t count, const PlaceAt& place_at) {
    if (count > leaves_.size() / 8) {
      std::fill(leaves_.begin(), leaves_.end(), Leaf<Weight>{});
      std::fill(nodes_.begin(), nodes_.end(), FenwickNode<Weight>{});
      count = 1;  // The tree's root is not among its stored nodes.
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t leaf = place_at(i).own / kPlaces;
      leaves_[leaf] = {};
      tree_.erase(leaf);
    }
    total_ = 0;
  }

  CONCORDANT_INLINE Standing<Weight> standing(Place place) const {
    using Wide = std::conditional_t<kWhole, std::int64_t, double>;
    const Weight at_first = from_minus_before(place.first);
    const Weight equal =
        place.last == place.first + 1
            ? leaves_[place.first / kPlaces].at(place.first % kPlaces)
            : static_cast<Weight>((Wide{at_first} - from_minus_before(place.last)) / 2);
    return {at_first - equal, equal};
  }

 private:
  CONCORDANT_INLINE Weight from_minus_before(Row place) const {
    const Leaf<Weight>& leaf = leaves_[place / kPlaces];
    return tree_.above_minus_below(place / kPlaces) +
           (2 * leaf.from(place % kPlaces) - leaf.from(0));
  }

  std::span<Leaf<Weight>> leaves_;
  Tree tree_;
  std::span<FenwickNode<Weight>> nodes_;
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
