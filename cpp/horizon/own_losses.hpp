// All that the Brier score needs of a life table's rows, from one pass in their own order.
#pragma once

#include "horizon/brier_sums.hpp"
#include "timeline/time_codes.hpp"

namespace concordant {

// A row's own part is what it loses beyond one example among the rows of its position. So
// predictions that do not vary there leave no trace of rounding.
struct OwnLosses {
  OwnLosses(const TableTimeline& table, const FollowedSample& followed, const Horizons& horizons,
            Predictions predictions, const double* shares, Workers& workers);

  // After the last horizon comes their weighted sum.
  const CellResiduals* at(std::size_t horizon) const {
    return parts.data() + horizon * examples.size();
  }

  std::vector<Row> examples;         // By position.
  std::vector<CellResiduals> parts;  // Horizons by positions.
};

}  // namespace concordant
