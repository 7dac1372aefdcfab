// Cox's partial likelihood and its derivatives.
#pragma once

#include <span>
#include <vector>

#include "cox/data.hpp"

namespace concordant {

struct Likelihood {
  double log = 0;
  double failing_weight = 0;
  std::vector<double> gradient;
  std::vector<double> information;  // Minus the Hessian; only the lower triangle is filled.
  std::vector<double> magnitude;    // The diagonal before its cancellation, to judge rounding by.
};

// One time at which rows fail. A row at risk there gains exp(predictor - log_scale) times `hazard`,
// or times `own_hazard` if it is one of them, which under Efron's rule is less.
struct HazardStep {
  std::size_t position;  // The first at that time.
  double log_scale;
  double hazard;
  double own_hazard;
  // For residuals: the risk set's mean covariates, then those times each of the two hazards. Each
  // of the three has one more column, with the step per failing weight in place of a covariate.
  std::vector<double> means;
};

// If `steps` is given it takes every step, latest first, and with `with_means` their means.
Likelihood evaluate(const CoxData& data, const std::vector<double>& predictor, Workers& workers,
                    std::vector<HazardStep>* steps = nullptr, bool with_means = false);

}  // namespace concordant
