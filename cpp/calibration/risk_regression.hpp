// Fits 1 - exp(-exp(b'x + a)) to pseudo-values by least squares.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sample/sorted_sample.hpp"

namespace concordant {

// The intercept comes last.
struct RiskRegression {
  std::vector<double> coefficients;
  std::vector<double> covariance;  // The sandwich.
};

// `values` are by position, and centred covariates by row. Nothing if there is no single finite
// fit.
std::optional<RiskRegression> fit_risk_regression(const SortedSample& sample, const double* values,
                                                  std::span<const double* const> covariates,
                                                  Workers& workers);

}  // namespace concordant
