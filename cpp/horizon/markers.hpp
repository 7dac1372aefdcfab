// Models' scores or predicted probabilities, laid out like a sorted sample. They hold for the
// sample's resamples too.
#pragma once

#include "sample/sample.hpp"

namespace concordant {

// Positions from low risk to high. A level is a run of equal markers.
struct MarkerOrder {
  const Row* positions;
  const Mark* marks;

  bool opens_level(std::size_t i) const { return marks[i] & kNewValue; }
};

struct SortedMarker {
  MarkerOrder order() const { return {positions.data(), marks.data()}; }

  Buffer<Row> positions;
  Buffer<Mark> marks;
  Buffer<std::uint64_t> values;  // As number_bits.
};

struct MarkerOptions {
  bool high_is_risk = true;
  double tolerance = 0;  // Floats that are neighbours within this tie, in chains.
};

// One model's marker at one horizon. It is sorted when that is first asked for.
class Marker {
 public:
  // `column` is by row, and is not read again.
  Marker(const SortedSample& sample, const StridedColumn& column, MarkerOptions options,
         Workers& workers);

  NumberKind kind() const { return kind_; }
  std::span<const Key> keys() const { return keys_.span(); }  // By position. They rise with risk.

  // For a probability: as it was given, of the event or of surviving it.
  double probability(std::size_t position) const { return to_double(keys_[position] ^ flip_); }
  bool is_survival() const { return flip_ != 0; }
  double risk(std::size_t position) const {
    return is_survival() ? 1 - probability(position) : probability(position);
  }

  const SortedMarker& within_strata(Workers& workers) const;
  const SortedMarker& across_strata(Workers& workers) const;

 private:
  SortedMarker sort(std::span<const Row> bounds, Workers& workers) const;

  std::span<const Row> bounds_;
  NumberKind kind_;
  Key flip_;
  double tolerance_;
  Buffer<Key> keys_;
  Lazy<SortedMarker> within_strata_, across_strata_;
};

using SharedMarkers = std::vector<std::shared_ptr<const Marker>>;  // By model.

// Each model has one column for all horizons, whose marker is kept, or a column for each.
class Models {
 public:
  // The sample and the columns must outlive it.
  Models(const Sample& sample, std::vector<std::vector<StridedColumn>> columns,
         MarkerOptions of_all)
      : options(of_all), sample_(sample), columns_(std::move(columns)), kept_(size()) {}

  std::size_t size() const { return columns_.size(); }
  const StridedColumn& column(std::size_t model, std::size_t horizon) const {
    return columns_[model].at(columns_[model].size() > 1 ? horizon : 0);
  }
  SharedMarkers at(std::size_t horizon, Workers& workers) const;

  const MarkerOptions options;

 private:
  const Sample& sample_;
  std::vector<std::vector<StridedColumn>> columns_;
  std::vector<Lazy<std::shared_ptr<const Marker>>> kept_;
};

}  // namespace concordant
