// The baseline that goes with given linear predictors, for a sample without options.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

// For each time with an event; both have room for every position.
struct BreslowSteps {
  double* cumulative_hazard;  // For the highest predictor.
  double* both_followed;      // The square of G just before that time.
};

// `predictor` is by row, and `inverse` is 1 / G by position. Returns the number of steps.
std::size_t breslow_steps(const SortedSample& sample, const double* predictor, double highest,
                          const double* inverse, BreslowSteps out, Workers& workers);

}  // namespace concordant
