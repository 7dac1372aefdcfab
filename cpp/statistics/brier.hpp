// The Brier score, finished.
#pragma once

#include "horizon/brier.hpp"
#include "statistics/horizons.hpp"

namespace concordant {

struct BrierFitOutput {
  FitOutput<HorizonCell> score, null, scaled;
};

// There is a cell for each horizon, and then one for their mean weighted by `shares`. The output
// has those from `first` on, as many as it holds. The scaled score's influences have the opposite
// sign.
void fit_brier(const Sample& sample, const HorizonTimes& times, Predictions predictions,
               const double* shares, std::size_t first, const BrierFitOutput& out,
               Workers& workers);

}  // namespace concordant
