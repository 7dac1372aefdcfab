// Maximises Cox's partial likelihood by Newton's method.
#pragma once

#include <vector>

#include "cox/likelihood.hpp"

namespace concordant {

enum class CoxOutcome { kConverged, kConstant, kCollinear, kNoMaximum };

struct CoxFit {
  CoxOutcome outcome = CoxOutcome::kConverged;
  std::vector<std::size_t> faulty_columns = {};
  std::vector<double> coefficients = {};
  std::vector<double> covariance = {};
  double log_likelihood = 0;
  double failing_weight = 0;
  std::vector<double> predictor = {};  // By position.
  std::vector<HazardStep> steps = {};
};

// A difference in column a of up to noise[a] is taken for rounding. With `sandwich` the covariance
// is that of sandwich_covariance, one column larger. The covariates may be overwritten.
CoxFit fit_cox(const CoxData& data, std::span<const double> noise, bool sandwich, Workers& workers);

// The same with the coefficients held as given. It has no covariance.
CoxFit hold_coefficients(const CoxData& data, std::vector<double> coefficients, Workers& workers);

}  // namespace concordant
