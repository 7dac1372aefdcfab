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

// The marker is sorted within strata.
SharedGroups group_by_score(const AtHorizons& at, std::size_t horizon, const SortedMarker& marker,
                            Workers& workers);

void fit_auc(const Sample& sample, const HorizonTimes& times, const SortedMarker& marker,
             const FitOutput<HorizonCell>& out, Workers& workers);

// Whether the next function will do. It sorts nothing but the marker, and keeps nothing.
bool has_table_for_auc(const Sample& sample, const HorizonTimes& times, Workers& workers);
void fit_auc_from_table(const Sample& sample, const HorizonTimes& times, const Column& marker,
                        bool high_is_risk, const FitOutput<HorizonCell>& out, Workers& workers);

enum Accuracy : unsigned { kSensitivity, kSpecificity, kPositivePredictive, kNegativePredictive };
using AccuracyOutput = std::array<FitOutput<HorizonCell>, 4>;  // By Accuracy.

// At the only horizon, a cell for each cut. Cut k calls negative the k lowest levels within
// `range`.
void fit_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range, const Row* cuts,
                  const AccuracyOutput& out, Workers& workers);

}  // namespace concordant
