// What follows from a fitted model's hazard steps, which come latest first.
#pragma once

#include "cox/likelihood.hpp"

namespace concordant {

// For each step, earliest first, the logarithm of its stratum's cumulative hazard at predictor 0.
std::vector<double> log_cumulative_hazards(const SortedSample& sample,
                                           const std::vector<HazardStep>& steps);

// The robust covariance of the coefficients and, as a last parameter, the logarithm of the final
// cumulative hazard at predictor 0. `inverse` is that of the information. There is one stratum.
std::vector<double> sandwich_covariance(const CoxData& data, const std::vector<double>& predictor,
                                        const std::vector<HazardStep>& steps,
                                        const std::vector<double>& inverse, Workers& workers);

}  // namespace concordant
