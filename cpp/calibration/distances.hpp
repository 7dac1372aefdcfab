// How far predictions lie from the calibration curve: ICI, E50 and E90.
#pragma once

#include "calibration/risk_groups.hpp"
#include "calibration/risk_regression.hpp"
#include "inference/estimate.hpp"

namespace concordant {

// A prediction that stands for a share of the population.
struct Level {
  double predicted, share;
};

// Each row has its observed risk from the fit, or else from the rows that share its prediction.
struct ObservedCurve {
  std::optional<RiskFit> fit;
  std::vector<Level> sketch;  // Of the rows that the fit speaks for.
  std::vector<ObservedGroup> points;
};

inline constexpr double kDistanceQuantiles[] = {0.5, 0.9};
inline constexpr std::size_t kDistances = 3;  // The mean, and those two.

struct Measured {
  double estimate = kNaN, std_error = kNaN;
  double error_of_predictions = 0;  // The part that a known curve would leave.
};

// `links` has one for each of the `inner` rows. The distances are NaN
// if the curve is unknown for any row.
std::array<Measured, kDistances> measure_distances(const RankedRisks& rows,
                                                   const ObservedCurve& curve, Range inner,
                                                   const double* links, Workers& workers);

}  // namespace concordant
