// The Brier score: the mean squared error of predicted probabilities.
#pragma once

#include <span>

#include "horizon/metric.hpp"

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

struct BrierModel {
  Predictions predictions;
  const Row* rows;       // The row whose prediction stands for each position.
  const OwnLosses* own;  // In a life table, what the position's other rows add.
  BrierOutput out;
};

// How many horizons are worked on together, so that every thread has one of some model's.
inline std::size_t horizons_at_once(std::size_t horizons, std::size_t models,
                                    const Workers& workers) {
  return horizons * models >= workers.count() ? (workers.count() + models - 1) / models : 1;
}

// `shares` are the horizons' weights in that sum, and `sizes` is horizons by strata. It calls
// finish(cell) for each cell in turn, before `horizons_at_once` further ones are written.
void evaluate_brier(const FollowedSample& sample, const Horizons& horizons,
                    std::span<const BrierModel> models, const double* shares, HorizonSizes* sizes,
                    const std::function<void(std::size_t)>& finish, Workers& workers);

}  // namespace concordant
