// Calibration at one horizon, finished.
#pragma once

#include "calibration/distance_intervals.hpp"
#include "calibration/risks.hpp"
#include "horizon/ratio.hpp"

namespace concordant {

// Plain numbers. Places that are not used are 0.
struct CalibrationRecord {
  // The intercept, the slope, and then the distances.
  std::array<Measured, 2 + kDistances> measures;
  double expected = kNaN;
  std::int64_t n_certain = 0, n_wrong = 0;  // Predictions of 0 or 1.
  std::int64_t lacks_spline = 0;            // If only that term has no finite fit.
  std::int64_t lacks_recipe = 0;            // The guides have none for entry with competing events.
  CurveRecord curve;

  // For pictures.
  std::int64_t grid_size = 0;
  std::array<double, kMostLevels + 2> grid{};  // Risks that span the predictions: all, if few.
  std::array<RiskGroup, 10> tenths{};
  double reach = 1;                    // Nearly all predictions are up to this.
  std::array<double, 50> histogram{};  // Shares, from 0 to there.
};

inline constexpr std::size_t kCalibrationMeasures = 3 + kDistances;

// The measures are observed / expected, and then those of a record. `strata` is null if theirs is.
void estimate_calibration(const RisksAtHorizon& risks,
                          const EstimateOutput<HorizonEstimate>& measures,
                          CalibrationRecord& overall, CalibrationRecord* strata, Workers& workers);

}  // namespace concordant
