// C for the pairs whose event falls in each period, in O(n log n) however many periods there are.
#pragma once

#include "concordance/period_stretches.hpp"
#include "concordance/ranks.hpp"
#include "pairs/finish.hpp"

namespace concordant {

struct PeriodEstimate {
  Estimate common;
  double pairs;
  std::int64_t n_events;
};

// Makes a period's estimate from its sums. Weights are reported times 2^weight_exponent.
struct PeriodFinisher {
  CONCORDANT_INLINE PeriodEstimate operator()(double net, double pairs, InfluenceSums influence,
                                              const EventSizes& events) const {
    return {finish({net, pairs, influence, events}),
            weight_exponent ? std::ldexp(pairs, weight_exponent) : pairs,
            static_cast<std::int64_t>(events.counted)};
  }

  PairFinisher finish;
  int weight_exponent;
};

// Rows must be independent, no event may compete, and censoring may not follow a Cox model.
// `other_end` is null without entry.
void fill_period_table(const SortedSample& sample, const Row* other_end, const PairRule& rule,
                       const Rank* ranks, const Periods& periods, const PeriodFinisher& finish,
                       PeriodEstimate* table, Workers& workers);

}  // namespace concordant
