// Pair counts of a sample, under any options.
#pragma once

#include "pairs/pair_counts.hpp"
#include "pairs/pair_rule.hpp"

namespace concordant {

// `score` is by row, and `row_sums` by position, with `of_scores` by stratum. Writes each stratum's
// totals. The types are std::int32_t and std::int64_t if the rule is in whole numbers, and
// otherwise both double.
template <class Weight, class Total>
void add_pairs(const SortedSample& sample, const StridedColumn& score, bool high_is_risk,
               const PairRule& rule, RowSums<Weight> row_sums, PairTotals<Total>* totals,
               Workers& workers);

}  // namespace concordant
