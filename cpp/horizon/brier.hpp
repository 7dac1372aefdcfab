// The Brier score: the mean squared error of predicted probabilities.
#pragma once

#include "horizon/ratio.hpp"
#include "sample/pairing.hpp"

namespace concordant {

struct BrierOutput {
  ModelsOutput<HorizonEstimate> score;
  ModelsOutput<HorizonEstimate> null;    // Of predicting its stratum's incidence for everyone.
  ModelsOutput<HorizonEstimate> scaled;  // 1 - score / null. Its influences have the opposite sign.
};

// There is an estimate for each horizon, and then one for their mean weighted by `shares` if the
// output has room for it.
void estimate_brier(const Horizons& horizons, const double* shares, const BrierOutput& out,
                    Workers& workers);

}  // namespace concordant
