// Net benefit at thresholds of risk, finished.
#pragma once

#include "calibration/risks.hpp"
#include "sample/pairing.hpp"

namespace concordant {

// `cuts` are models by thresholds, on the scale of the scores. Infinite odds have no net benefit.
// `scores` has each model's by row for the guides' recipe, and is otherwise empty.
void estimate_net_benefits(std::span<const RisksAtHorizon* const> models,
                           std::span<const double* const> scores, const double* cuts,
                           std::span<const double> odds, const ModelsOutput<BenefitCell>& out,
                           Workers& workers);

}  // namespace concordant
