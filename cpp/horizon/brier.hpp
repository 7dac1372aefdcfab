// The Brier score: the mean squared error of predicted probabilities.
#pragma once

#include <span>

#include "horizon/horizon.hpp"

namespace concordant {

// One horizon's, by row. They may be a column of a row-major matrix.
struct PredictedColumn {
  const double* values;
  std::ptrdiff_t stride;

  const double& operator[](Row row) const { return values[stride * std::ptrdiff_t{row}]; }
};

struct Predictions {
  std::span<const PredictedColumn> columns;
  bool of_survival;
};

// Each table has a cell for every horizon, and a last one for their weighted sum.
struct BrierOutput {
  RatioOutput score;
  RatioOutput null;      // Of predicting its stratum's incidence for everyone.
  RatioOutput relative;  // The score over the null model's.
};

struct OwnLosses;

// `rows` has the row whose prediction stands for each position, and in a life table `own` has what
// its other rows add. `shares` are the horizons' weights in that sum, and `sizes` is horizons by
// strata.
void evaluate_brier(const FollowedSample& sample, const Horizons& horizons, Predictions predictions,
                    const Row* rows, const OwnLosses* own, const double* shares,
                    HorizonSizes* sizes, const BrierOutput& out, Workers& workers);

}  // namespace concordant
