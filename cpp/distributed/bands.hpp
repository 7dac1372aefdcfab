// A concordance of rows that are spread over machines, in bands of scores.
//
// The pairs within a band are counted as in memory, under the weights that follow from the life
// table of all rows. Pairs across bands follow from the bands' own life tables.
#pragma once

#include "concordance/pair_options.hpp"
#include "pairs/by_score.hpp"

namespace concordant {

// The pairs of all rows, as their life table weighs them.
struct TablePairs : CohortPairs {
  TablePairs(const LifeTable& given, PairOptions options, Workers& workers)
      : CohortPairs(given, options, workers), table(given.view()) {}
  const TableTimeline& table;
};

// By row. Optional arrays are null.
template <class Weight>
struct BandRows {
  const Row *exits, *entries;  // Cells of the life table.
  Column score;
  const double* weights;
  const Weight *comparable, *net;  // Over any pairs that have been counted before.
};

// A band's rows that leave in one cell, and enter in one. They meet other bands alike.
struct RowGroup {
  Row exit, entry;
  PooledRows rows;
  double weight_by_comparable, weight_by_net;  // Summed over rows, of their pairs so far.
};

// Weight is std::int32_t if every pair weighs 1, and otherwise double. It adds to `sums`, which are
// by stratum, and takes a high score for a risk.
template <class Weight>
std::vector<RowGroup> count_within_band(const TablePairs& all, const BandRows<Weight>& band,
                                        WideSums* sums, Workers& workers);

// By cell.
struct BandPlace {
  const double *in_band, *below, *tied;  // Weights. Those tied are in other bands of its one score.
  const Flag* has_one_time;              // Whether its events tie in time.
};

void count_across_bands(const TablePairs& all, std::span<const RowGroup> groups,
                        const BandPlace& place, WideSums* sums);

}  // namespace concordant
