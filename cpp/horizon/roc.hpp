// The ROC curve by inverse probability weights, its area, and its points.
#pragma once

#include "horizon/horizon.hpp"

namespace concordant {

// Positions from low risk to high, as sort_by_marker lists them. A level is a run of equal markers.
struct MarkerOrder {
  const Row* positions;
  const Mark* marks;
  const double* weights = nullptr;  // Of a life table's rows, which are listed by their positions.

  bool opens_level(std::size_t i) const { return marks[i] & kNewValue; }
};

// The share of (case, control) pairs in a stratum that the marker orders rightly. The order is
// within strata, and `enclosed` is the sample's.
HorizonMetric auc_metric(MarkerOrder order, const Flag* enclosed);

// The same for a life table of one stratum. Its rows are listed by ascending marker.
HorizonMetric auc_metric(const SortedSample& table, MarkerOrder order, bool high_is_risk);

// Each array has one value more than there are levels: entry k calls the k lowest negative. In
// `thresholds` that is the k-th level, and entry 0 is left to the caller.
struct RocTable {
  std::uint64_t* thresholds;
  double* sensitivity;
  double* specificity;
};

// The curve of `range` within the order, whose markers are `values`. Returns the share of cases.
double fill_roc_curve(MarkerOrder order, const std::uint64_t* values, Range range,
                      const RoleWeight* weights, RocTable out, Workers& workers);

enum class Accuracy { kSensitivity, kSpecificity, kPositivePredictive, kNegativePredictive };

// Marks the positions in `range` that lie above its `cut` lowest levels.
void mark_positives(MarkerOrder order, Range range, std::size_t cut, Flag* positive);

// `positive` is by position.
HorizonMetric accuracy_metric(Accuracy measure, const Flag* positive);

}  // namespace concordant
