// What follows from a fitted model's hazard steps, which come latest first.
#pragma once

#include "cox/likelihood.hpp"

namespace concordant {

// For each step, earliest first, the logarithm of its stratum's cumulative hazard at predictor 0.
std::vector<double> log_cumulative_hazards(const Sample& sample,
                                           const std::vector<HazardStep>& steps);

// The sum over rows of U U', U being the weighted score residual. There is one stratum.
std::vector<double> residual_products(const CoxData& data, const std::vector<double>& predictor,
                                      const std::vector<HazardStep>& steps, Workers& workers);

}  // namespace concordant
