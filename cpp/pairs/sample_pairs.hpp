// Pair counts of a sample, under any options.
#pragma once

#include "censoring/observation.hpp"
#include "pairs/pair_counts.hpp"
#include "sample/sample.hpp"

namespace concordant {

// Which events count, and what their pairs weigh beyond the two rows' own weights.
struct PairRule {
  // For each stratum, the events at positions from `first` up to before `last`.
  const Row* first;
  const Row* last;

  const double* time_weights = nullptr;  // By position, for an event there.
  Observation uno;  // If it is set, both rows of a pair are weighted by 1 / K instead.

  bool has_competing = false;  // Earlier competing events are then partners too.

  const double* say = nullptr;  // By position, how much an event counts towards an interval.

  // What an event at this position weighs beyond its row's weight, if partners all weigh alike.
  double event_factor(std::size_t p) const {
    return uno.inverse ? uno.inverse[p] * uno.inverse[p] : time_weights ? time_weights[p] : 1;
  }

  bool in_whole_numbers(const Sample& sample) const {
    return !sample.weights && !time_weights && !uno.inverse;
  }
};

// `score` is by row, and `row_sums` by position, with `of_scores` by stratum. Writes each stratum's
// totals. The types are std::int32_t and std::int64_t if the rule is in whole numbers, and
// otherwise both double.
template <class Weight, class Total>
void add_pairs(const Sample& sample, const Column& score, bool high_is_risk, const PairRule& rule,
               RowSums<Weight> row_sums, PairTotals<Total>* totals, Workers& workers);

}  // namespace concordant
