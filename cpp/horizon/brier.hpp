// The Brier score: the mean squared error of predicted probabilities.
#pragma once

#include <span>

#include "horizon/horizon.hpp"

namespace concordant {

struct Predictions {
  std::span<const double* const> columns;  // For each horizon, by row.
  bool of_survival;
};

// Each table has a line for every horizon, and a last one for their weighted sum.
struct BrierOutput {
  RatioOutput score;
  RatioOutput null;      // Of predicting its stratum's incidence for everyone.
  RatioOutput relative;  // The score over the null model's.
};

// `shares` are the horizons' weights in that sum, and `sizes` is horizons by strata.
void evaluate_brier(const FollowedSample& sample, const Horizons& horizons, Predictions predictions,
                    const double* shares, HorizonSizes* sizes, const BrierOutput& out,
                    Workers& workers);

}  // namespace concordant
