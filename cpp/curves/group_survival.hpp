// Kaplan-Meier survival at one horizon within many overlapping ranges of a marker.
#pragma once

#include <span>

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

// The rows that end by the horizon, in time order with events first.
struct EndedRows {
  std::span<const Row> marker_rank;
  const bool* event;
};

// Group g holds the `sizes[g]` rows, ended or not, with ranks from lows[g] up to before highs[g].
struct RankRanges {
  std::span<const Row> lows;
  const Row* highs;
  const double* sizes;
};

void group_survival(EndedRows rows, RankRanges groups, double* survival, Workers& workers);

}  // namespace concordant
