// The AUC, the ROC curve and its points, finished.
#pragma once

#include <array>

#include "horizon/roc.hpp"
#include "statistics/horizons.hpp"

namespace concordant {

// A sample's positions in the order of a marker. It holds for the sample's resamples too.
struct SortedMarker {
  // `marker` is by row. Floats that are neighbours within `tolerance` tie, in chains.
  SortedMarker(const SortedSample& sample, const StridedColumn& marker, bool high_is_risk,
               bool within_strata, double tolerance, Workers& workers);

  SortedMarker(std::size_t size, NumberKind of_values)
      : positions(size), marks(size), values(size), kind(of_values) {}

  std::size_t size() const { return marks.span().size(); }
  MarkerOrder order() const { return {positions.data(), marks.data()}; }

  Buffer<Row> positions;
  Buffer<Mark> marks;
  Buffer<std::uint64_t> values;
  NumberKind kind;
};

// At the only horizon. The markers are sorted within strata.
CensoringGroups group_by_score(const AtHorizons& at, std::span<const SortedMarker* const> markers,
                               Workers& workers);

void fit_auc(const Sample& sample, const HorizonTimes& times, const SortedMarker& marker,
             const FitOutput<HorizonCell>& out, Workers& workers);

enum Accuracy : unsigned { kSensitivity, kSpecificity, kPositivePredictive, kNegativePredictive };
using AccuracyOutput = std::array<FitOutput<HorizonCell>, 4>;  // By Accuracy.

// At the only horizon, a cell for each cut. Cut k calls negative the k lowest levels within
// `range`.
void fit_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range, const Row* cuts,
                  const AccuracyOutput& out, Workers& workers);

}  // namespace concordant
