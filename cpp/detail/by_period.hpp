// C for the pairs whose event falls in each period, in O(n log n) however many periods there are.
#pragma once

#include "detail/score_set.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {

// Only doubles, so that a table of them is a plain array.
struct PeriodSums {
  double comparable = 0;
  double net = 0;
  // Over rows, the products of each one's own part in those two.
  double net_squared = 0;
  double net_by_comparable = 0;
  double comparable_squared = 0;
  double events = 0;
  double weight = 0;  // Of the events, as in EventSizes.
  double squared_weight = 0;
};

struct Periods {
  Column time;  // By position.
  std::span<const Key>
      edges;  // Ascending. Period k runs from after edge k up to and including edge k + 1.
};

// Adds to each period's sums. Rows must be independent, no event may compete, and censoring may not
// follow a Cox model. `other_end` is null without entry.
void add_period_sums(const Sample& sample, const Row* other_end, const PairRule& rule,
                     const Place* places, const Periods& periods, PeriodSums* sums,
                     Workers& workers);

}  // namespace concordant
