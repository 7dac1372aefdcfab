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
};

CoxFit fit_cox(const CoxData& data, Workers& workers);

}  // namespace concordant
