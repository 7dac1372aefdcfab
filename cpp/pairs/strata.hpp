// Pair counts for an outcome that is already sorted, stratum by stratum.
#pragma once

#include <span>

#include "pairs/pair_counts.hpp"

namespace concordant {

// Rows in time order within each stratum. Stratum s takes positions bounds[s] to bounds[s + 1].
struct Timeline {
  std::span<const Row> order;
  std::span<const Mark> marks;
  std::span<const Row> bounds;

  std::size_t strata() const { return bounds.size() - 1; }
};

// Regroups rows that are in time order into a timeline's `bounds`, `order` and `marks`.
void group_by_stratum(std::span<const Row> by_time, const Mark* time_marks,
                      const Row* stratum_of_row, std::span<Row> bounds, Row* order, Mark* marks);

// `score` is by row; weights and row sums are by position. Writes one total for each stratum.
template <class Weights>
void count_pairs_by_stratum(const Timeline& timeline, const Column& score, Weights weights,
                            RowSums<typename Weights::Weight> row_sums,
                            PairTotals<typename Weights::Total>* totals, Workers& workers);

}  // namespace concordant
