// The risk observed among rows with similar or equal predictions.
#pragma once

#include "calibration/ranked_risks.hpp"

namespace concordant {

// Only doubles, so that a table of them is a plain array.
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

}  // namespace concordant
