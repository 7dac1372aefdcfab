// Pair counts of a life table's rows, with one sort: that of their scores.
#pragma once

#include "pairs/moments.hpp"
#include "pairs/pair_counts.hpp"
#include "pairs/pair_rule.hpp"
#include "timeline/time_codes.hpp"

namespace concordant {

// Count is std::int64_t if the rule is in whole numbers, and otherwise double.
template <class Count>
struct StratumSums {
  PairTotals<Count> totals;
  std::conditional_t<std::is_integral_v<Count>, WholeMoments, WeightedMoments> moments;

  StratumSums& operator+=(const StratumSums& other) {
    totals += other.totals;
    moments += other.moments;
    return *this;
  }
};

// Whole numbers stay exact in these up to 2^106, and so for the pairs of many machines.
struct WideSums {
  PairTotals<DoubleDouble> totals;
  Moments<DoubleDouble> moments;

  WideSums& operator+=(const WideSums& other) {
    totals += other.totals;
    moments += other.moments;
    return *this;
  }
};

template <class Count>
PairTotals<DoubleDouble> widened(const PairTotals<Count>& totals) {
  const auto wide = [](Count count) { return DoubleDouble::of(count); };
  const auto [comparable, net, tied_risk, tied_events, tied_both] = totals;
  return {wide(comparable), wide(net), wide(tied_risk), wide(tied_events), wide(tied_both)};
}

template <class Count>
WideSums widened(const StratumSums<Count>& sums) {
  return {widened(sums.totals), sums.moments.value()};
}

// For each stratum, taking a high score for a risk. No event may compete. `score` is by row.
template <class Count>
std::vector<StratumSums<Count>> count_by_score(const TableTimeline& table, const PairRule& rule,
                                               const Column& score, bool with_moments,
                                               Workers& workers);

}  // namespace concordant
