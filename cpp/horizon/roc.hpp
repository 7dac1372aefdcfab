// The AUC, the ROC curve and its points, finished.
#pragma once

#include <array>

#include "horizon/at_horizons.hpp"
#include "horizon/roc_sums.hpp"
#include "sample/pairing.hpp"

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
std::shared_ptr<CensoringGroups> group_by_score(
    const Sample& sample, const HorizonTimes& times,
    std::span<const std::shared_ptr<SortedMarker>> markers, Workers& workers);

// Several models' scores, sorted within strata. A model with one score for all horizons is sorted
// once, for all of those and for all resamples. The others are sorted when they are asked for.
class Markers {
 public:
  // `columns` are models by horizons, and like the sample must outlive the markers.
  Markers(const Sample& sample, std::vector<std::vector<StridedColumn>> columns, bool high_is_risk,
          double tolerance)
      : sample_(sample),
        columns_(std::move(columns)),
        high_is_risk_(high_is_risk),
        tolerance_(tolerance),
        kept_(columns_.size()) {}

  std::size_t models() const { return columns_.size(); }
  std::size_t positions() const { return sample_.positions(); }
  bool change_with_horizon() const;
  std::vector<std::shared_ptr<SortedMarker>> at(std::size_t horizon, Workers& workers) const;

 private:
  const Sample& sample_;
  std::vector<std::vector<StridedColumn>> columns_;
  bool high_is_risk_;
  double tolerance_;
  std::vector<Lazy<std::shared_ptr<SortedMarker>>> kept_;
};

// `by_score` estimates censoring within groups of the markers, unless the times have their groups.
void estimate_aucs(const Sample& sample, const HorizonTimes& times, const Markers& markers,
                   bool by_score, const ModelsOutput<HorizonCell>& out, Workers& workers);

enum Accuracy : unsigned { kSensitivity, kSpecificity, kPositivePredictive, kNegativePredictive };
using AccuracyOutput = std::array<FitOutput<HorizonCell>, 4>;  // By Accuracy.

// At the only horizon, a cell for each cut. Cut k calls negative the k lowest levels within
// `range`.
void estimate_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range,
                       const Row* cuts, const AccuracyOutput& out, Workers& workers);

}  // namespace concordant
