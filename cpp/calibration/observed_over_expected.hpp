// The number of cases by a horizon over the number that a model predicts.
#pragma once

#include "horizon/ratio.hpp"

namespace concordant {

// With entry the rows seen are those who lasted until then, so the predictions are weighted as the
// cases are.
void estimate_observed_over_expected(const AtHorizon& at, std::size_t model,
                                     const EstimateOutput<HorizonEstimate>& out, Workers& workers);

}  // namespace concordant
