// The risk observed for each prediction, and how far it lies from that: ICI, E50 and E90.
#pragma once

#include "calibration/ranked_risks.hpp"
#include "calibration/risk_regression.hpp"
#include "inference/estimate.hpp"

namespace concordant {

// The risk observed among rows with similar or equal predictions. It has only doubles, so that a
// table of them is a plain array.
struct RiskGroup {
  double predicted;  // The group's mean prediction.
  double share;      // Of the population.
  double observed;   // NaN if none of them is a case or a control.
  double std_error;
  double trials;  // How many equal, independent rows would tell as much.
};

struct ObservedGroup {
  Range rows;
  RiskGroup group;
};

ObservedGroup observe_group(const RankedRisks& rows, Range some, Workers& workers);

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
