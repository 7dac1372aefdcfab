// The AUC by inverse probability weights, the ROC curve, and its points.
#pragma once

#include <array>

#include "horizon/ratio.hpp"
#include "sample/pairing.hpp"

namespace concordant {

// The share of (case, control) pairs in a stratum that each model orders rightly, at each horizon.
void estimate_aucs(const Horizons& horizons, const ModelsOutput<HorizonEstimate>& out,
                   Workers& workers);

// Each array has one value more than there are levels: entry k calls the k lowest negative. In
// `thresholds` that is the k-th level, and entry 0 is left to the caller.
struct RocTable {
  std::uint64_t* thresholds;
  double* sensitivity;
  double* specificity;
};

// The curve of `range` within the marker's order. Returns the share of cases.
double fill_roc_curve(const AtHorizon& at, const SortedMarker& marker, Range range, RocTable out,
                      Workers& workers);

enum Accuracy : unsigned { kSensitivity, kSpecificity, kPositivePredictive, kNegativePredictive };
using AccuracyOutput = std::array<EstimateOutput<HorizonEstimate>, 4>;  // By Accuracy.

// An estimate for each cut. Cut k calls negative the k lowest levels within `range`.
void estimate_accuracy(const AtHorizon& at, const SortedMarker& marker, Range range,
                       const Row* cuts, const AccuracyOutput& out, Workers& workers);

}  // namespace concordant
