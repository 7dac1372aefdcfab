// Heagerty, Lumley and Pepe's ROC curves, from Kaplan-Meier curves within ranges of the marker.
#pragma once

#include "horizon/roc.hpp"

namespace concordant {

enum class Estimator {
  kBayes,              // Among the positives at each threshold.
  kRankNeighbours,     // Among those within a span of each level's mid-rank.
  kDistanceNeighbours  // Within the distance that reaches a span upwards, as in survivalROC.
};

struct HeagertyRequest {
  Estimator estimator;
  double span;
  std::size_t ended;  // Positions below it leave by the horizon.
};

struct HeagertyArea {
  double auc;
  double share_of_cases;
};

// The sample has one stratum and no entry, and any weights are a bootstrap's counts. For distances
// `values` are doubles.
HeagertyArea fill_heagerty_curve(const SortedSample& sample, MarkerOrder order,
                                 const std::uint64_t* values, HeagertyRequest request, RocTable out,
                                 Workers& workers);

}  // namespace concordant
