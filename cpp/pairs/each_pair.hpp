// Pair counts by visiting every pair, which for a small stratum is quicker than any tree.
#pragma once

#include "pairs/pair_counts.hpp"

namespace concordant {

inline constexpr std::size_t kFewRows = 48;

template <class Weights>
PairTotals<typename Weights::Total> count_each_pair(std::span<const Key> scores, const Mark* marks,
                                                    Weights weights,
                                                    RowSums<typename Weights::Weight> sums) {
  using Weight = typename Weights::Weight;
  const std::size_t rows = scores.size();
  sums.prepare(rows);
  PairTotals<typename Weights::Total> totals;
  for (std::size_t i = 0; i < rows; ++i) {
    if (!is_event(marks[i])) continue;
    const Weight as_event = Weights::as_event(weights.of_row(i), true);
    const auto pair_with = [&](std::size_t j) -> Weight {
      return as_event * Weights::as_partner(weights.of_row(j));
    };
    std::size_t j = i + 1;
    for (; j < rows && !opens_group(marks[j]); ++j) {
      totals.tied_events += pair_with(j);
      totals.tied_both += pair_with(j) * (scores[i] == scores[j]);
    }
    Weight comparable = 0;
    Weight net = 0;
    Weight tied = 0;
    for (; j < rows; ++j) {
      const Weight pair = pair_with(j);
      const Weight signed_pair = pair * ((scores[i] > scores[j]) - (scores[i] < scores[j]));
      comparable += pair;
      net += signed_pair;
      tied += pair * (scores[i] == scores[j]);
      if (!sums) continue;
      sums.comparable[j] += pair;
      sums.net[j] += signed_pair;
    }
    totals.comparable += comparable;
    totals.net += net;
    totals.tied_risk += tied;
    if (!sums) continue;
    sums.comparable[i] += comparable;
    sums.net[i] += net;
  }
  return totals;
}

}  // namespace concordant
