// The Brier score, finished.
#pragma once

#include "horizon/at_horizons.hpp"
#include "horizon/brier_sums.hpp"
#include "sample/pairing.hpp"

namespace concordant {

struct BrierFitOutput {
  ModelsOutput<HorizonCell> score, null, scaled;
};

// There is a cell for each horizon, and then one for their mean weighted by `shares` if the
// output has room for it. The scaled score's influences have the opposite
// sign.
void estimate_brier(const Sample& sample, const HorizonTimes& times,
                    std::span<const Predictions> models, const double* shares,
                    const BrierFitOutput& out, Workers& workers);

}  // namespace concordant
