// A short cut for the usual Brier score: independent rows in one stratum, without entry, weighted
// by their own censoring curve.
//
// Horizon by horizon, the time goes into passing arrays of terms through memory. Here each row
// meets all horizons at once, in the lanes of vectors, and no term is ever stored.
#pragma once

#include "horizon/brier.hpp"

namespace concordant {

// Gives what evaluate_brier does, to rounding; or false, if the request is of another kind.
bool evaluate_side_by_side(const FollowedSample& sample, const Horizons& horizons,
                           Predictions predictions, const double* shares, HorizonSizes* sizes,
                           const BrierOutput& out, Workers& workers);

}  // namespace concordant
