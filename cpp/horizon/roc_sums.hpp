// The ROC curve by inverse probability weights, its area, and its points.
#pragma once

#include "horizon/metric.hpp"

namespace concordant {

// Positions from low risk to high, as sort_by_marker lists them. A level is a run of equal markers.
struct MarkerOrder {
  const Row* positions;
  const Mark* marks;

  bool opens_level(std::size_t i) const { return marks[i] & kNewValue; }
};

// The share of (case, control) pairs in a stratum that the marker orders rightly. The order is
// within strata, and `in_one_cluster` is the sample's.
HorizonMetric auc_metric(MarkerOrder order, const Flag* in_one_cluster);

// Each array has one value more than there are levels: entry k calls the k lowest negative. In
// `thresholds` that is the k-th level, and entry 0 is left to the caller.
struct RocTable {
  std::uint64_t* thresholds;
  double* sensitivity;
  double* specificity;
};

// The curve of `range` within the order, whose markers are `values`. Returns the share of cases.
double fill_roc_curve(MarkerOrder order, const std::uint64_t* values, Range range,
                      const CaseControlWeight* weights, RocTable out, Workers& workers);

// Writes by position the number of its level within `range` of the order, counting from 1.
void number_levels(MarkerOrder order, Range range, Row* levels);

// Not a ratio, but the weights of the cases and of the controls above the `cut` lowest levels.
HorizonMetric positives_metric(const Row* levels, Row cut);

}  // namespace concordant
