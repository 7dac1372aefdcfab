// Pair counts for rows that fit in cache: one sort of their scores, and one tree over all ranks.
#pragma once

#include <utility>

#include "base/buffer.hpp"
#include "pairs/sweep.hpp"
#include "sort/bucket_sorter.hpp"

namespace concordant {

template <class Weights>
PairTotals<typename Weights::Total> count_in_one_round(std::span<const Key> scores,
                                                       const Mark* marks, Weights weights,
                                                       RowSums<typename Weights::Weight> sums) {
  static_assert(kFitsInCache <= 1 << 16);
  const std::size_t size = scores.size();
  BucketSorter sorter;
  const auto order = sorter.order(scores);
  const Buffer<std::uint16_t> storage(2 * size);
  std::uint16_t* const ranks = storage.data();
  std::uint16_t* const groups = ranks + size;
  const RankedRows<Weights> rows{size, ranks, marks, weights};

  std::uint16_t highest = 0;
  Key previous = scores[order[0].index()];
  for (const auto item : order) {
    highest += std::exchange(previous, scores[item.index()]) != scores[item.index()];
    ranks[item.index()] = highest;
  }
  if (sums.of_scores) {
    const bool all_differ = highest + 1u == size;
    *sums.of_scores = moments_of_scores({0, size}, size, [=](std::size_t i) {
      return all_differ || ranks[order[i].index()] != ranks[order[i - 1].index()];
    });
  }
  TimePairs<Weights> pairs;
  std::uint16_t group = 0;
  for (std::size_t i = 0; i < size; ++i) {
    pairs.add(rows.opens_group(i), rows.as_event(i), rows.as_partner(i));
    groups[i] = group += rows.opens_group(i);
  }

  struct GroupedRows : RankedRows<Weights> {
    const std::uint16_t* groups;
    Key score(std::size_t i) const { return this->rank(i); }
    Row group(std::size_t i) const { return groups[i]; }
  };
  PairTotals<typename Weights::Total> totals;
  if (highest + 1u < size) {
    const auto by_score = [=](std::size_t step) { return order[step].index(); };
    totals = count_ties<Weights>(GroupedRows{rows, groups}, by_score);
  }
  totals.comparable = pairs.across;
  totals.tied_events = pairs.within;
  std::vector<FenwickNode<typename Weights::Weight>> nodes;
  totals.net = sweep_both_ways<Weights>(rows, highest + 1, {}, {}, sums, nodes);
  return totals;
}

}  // namespace concordant
