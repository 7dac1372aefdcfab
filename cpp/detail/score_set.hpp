// Sets of rows that answer: how much of their weight has a higher, and an equal, score than this?
//
// count_pairs is quicker for one sum over all pairs. These serve sums over many parts of them, from
// a single ranking of the scores.
#pragma once

#include <bit>
#include <type_traits>
#include <vector>

#include "base/buffer.hpp"
#include "pairs/fenwick_tree.hpp"
#include "sample/sample.hpp"

namespace concordant {

// A position's own place in the order of scores, and the places from `first` to before `last` of
// all that tie with it.
struct Place {
  Row own, first, last;
};

// By position. `positions` and `marks` are those of sort_by_marker, within strata.
inline Buffer<Place> find_places(const Row* positions, std::span<const Mark> marks,
                                 Workers& workers) {
  Buffer<Place> places(marks.size());
  const auto opens_level = [=](std::size_t i) { return (marks[i] & kNewValue) != 0; };
  const auto chunks = split_rows_at({0, marks.size()}, opens_level);
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    for (auto [i, end] = chunks[chunk]; i < end;) {
      const auto first = static_cast<Row>(i);
      Row last = first + 1;
      while (last < end && !opens_level(last)) ++last;
      for (; i < last; ++i) {
        prefetch(&places[positions[std::min(i + kLookAhead, end - 1)]]);
        places[positions[i]] = {static_cast<Row>(i), first, last};
      }
    }
  });
  return places;
}

struct Standing {
  double balance;  // The weight above, less that below.
  double equal;
};

// With whole weights every row counts 1, and 64 places share a word and a leaf of the tree, which
// keeps a million of them in cache.
template <class Weight>
struct SetStorage {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  static constexpr unsigned kShift = kWhole ? 6 : 0;

  static std::size_t leaves_for(std::size_t places) { return (places >> kShift) + 1; }

  std::vector<FenwickNode<Weight>> nodes;
  std::vector<std::conditional_t<kWhole, std::uint64_t, double>> leaves;
};

template <class Weight, class Tree>
class ScoreSet {
  using Storage = SetStorage<Weight>;
  static constexpr unsigned kShift = Storage::kShift;

 public:
  ScoreSet(std::size_t places, Storage& storage)
      : tree_(Storage::leaves_for(places), storage.nodes) {
    storage.leaves.assign(Storage::leaves_for(places), 0);
    leaves_ = storage.leaves.data();
  }

  double total() const { return total_; }

  // A whole weight must be 0 or 1.
  CONCORDANT_INLINE void add(Place place, double weight) {
    const std::size_t leaf = place.own >> kShift;
    if constexpr (Storage::kWhole) {
      const bool counts = weight != 0;
      leaves_[leaf] |= std::uint64_t{counts} << place.own % 64;
      tree_.add(leaf, counts);
      total_ += counts;
    } else {
      leaves_[leaf] += weight;
      tree_.add(leaf, weight);
      total_ += weight;
    }
  }

  // Doing this for every place that was added empties the set.
  CONCORDANT_INLINE void erase(Place place) {
    leaves_[place.own >> kShift] = 0;
    tree_.erase(place.own >> kShift);
    total_ = 0;
  }

  CONCORDANT_INLINE Standing standing(Place place) const {
    const double at_first = from_minus_before(place.first);
    const double at_last = place.last == place.first + 1 ? at_first - 2 * weight_at(place.first)
                                                         : from_minus_before(place.last);
    return {(at_first + at_last) / 2, (at_first - at_last) / 2};
  }

 private:
  CONCORDANT_INLINE double weight_at(Row place) const {
    if constexpr (Storage::kWhole) {
      return static_cast<int>(leaves_[place >> kShift] >> place % 64 & 1);
    } else {
      return leaves_[place];
    }
  }

  CONCORDANT_INLINE double from_minus_before(Row place) const {
    const auto leaf = leaves_[place >> kShift];
    const double others = tree_.above_minus_below(place >> kShift);
    if constexpr (Storage::kWhole) {
      return others + (2 * std::popcount(leaf >> place % 64) - std::popcount(leaf));
    } else {
      return others + leaf;
    }
  }

  Tree tree_;
  typename decltype(Storage::leaves)::value_type* leaves_;
  Weight total_ = 0;
};

// Calls use(std::type_identity of the set) with a set that is deep enough for so many places.
template <class Weight, class Use>
void with_set_type(std::size_t places, const Use& use) {
  const auto call = [&]<unsigned kLevels>() {
    using Tree = FenwickTree<Weight, kLevels>;
    if (SetStorage<Weight>::leaves_for(places) > Tree::kCapacity) return false;
    vectorised([&] { use(std::type_identity<ScoreSet<Weight, Tree>>{}); });
    return true;
  };
  call.template operator()<5>() || call.template operator()<7>() || call.template operator()<11>();
}

}  // namespace concordant
