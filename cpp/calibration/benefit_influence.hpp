// The variance of net benefit at each of many thresholds.
#pragma once

#include "calibration/ranked_risks.hpp"

namespace concordant {

struct Decision {
  std::size_t first;  // Of the rows treated.
  double odds;
  RoleSizes treated;
  Term totals;
};

// `by_unit` is decisions by units, and may be null.
std::vector<InfluenceSums> benefit_influence(const RankedRisks& rows,
                                             std::span<const Decision> decisions,
                                             const RoleSizes& all, double* by_unit,
                                             Workers& workers);

}  // namespace concordant
