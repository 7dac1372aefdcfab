// C for the pairs whose event falls in each period, in O(n log n) however many periods there are.
#pragma once

#include "detail/periods.hpp"
#include "detail/places.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {

// By period. There may be as many periods as events, so these are the result's own arrays.
struct PeriodTable {
  double* estimate;
  double* std_error;
  double* pairs;
  std::int64_t* events;
  double* effective_events;  // With the next, what an interval rests on.
  double* effective_rows;
};

// Rows must be independent, no event may compete, and censoring may not follow a Cox model.
// `other_end` is null without entry.
void fill_period_table(const Sample& sample, const Row* other_end, const PairRule& rule,
                       const Place* places, const Periods& periods, PeriodTable table,
                       Workers& workers);

}  // namespace concordant
