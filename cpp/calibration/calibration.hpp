// Calibration at one horizon, finished.
#pragma once

#include "calibration/distance_intervals.hpp"
#include "calibration/risks.hpp"

namespace concordant {

// `risk` is by row.
void estimate_observed_over_expected(const AtHorizons& at, const double* risk,
                                     const FitOutput<HorizonCell>& out, Workers& workers);

// Plain numbers. Places that are not used are 0.
struct CalibrationRecord {
  // The intercept, the slope, and then the distances.
  std::array<Measured, 2 + kDistances> measures;
  double expected = kNaN;
  std::int64_t n_certain = 0, n_wrong = 0;  // Predictions of 0 or 1.
  std::int64_t lacks_spline = 0;            // If only that term has no finite fit.
  CurveRecord curve;

  // For pictures.
  std::int64_t grid_size = 0;
  std::array<double, kMostLevels + 2> grid{};  // Risks that span the predictions: all, if few.
  std::array<RiskGroup, 10> tenths{};
  double reach = 1;                    // Nearly all predictions are up to this.
  std::array<double, 50> histogram{};  // Shares, from 0 to there.
};

// `scores`, by row, are given
// for the guides' recipe alone, which across several strata has none.
void estimate_calibration(const RisksAtHorizon& risks, const double* scores,
                          const FitOutput<CalibrationRecord>& out, Workers& workers);

}  // namespace concordant
