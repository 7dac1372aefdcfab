// The baseline that goes with given linear predictors, for a sample without options.
#pragma once

#include <vector>

#include "sample/sample.hpp"

namespace concordant {

// At each time with an event.
struct BreslowSteps {
  std::vector<double> cumulative_hazard;
  std::vector<double> followed;  // G just before it.
};

// `predictor` is by row and at most 0; `inverse` is 1 / G by position.
BreslowSteps breslow_steps(const Sample& sample, const double* predictor, const double* inverse,
                           Workers& workers);

}  // namespace concordant
