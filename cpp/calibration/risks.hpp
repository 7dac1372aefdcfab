// One model's probabilities at one horizon, ranked and weighted: overall, and in each stratum.
#pragma once

#include "calibration/net_benefit.hpp"
#include "horizon/roc.hpp"
#include "sample/strata.hpp"

namespace concordant {

// It keeps a reference to the sample. Only strata that are followed to the horizon count.
class RisksAtHorizon {
 public:
  // `within` is sorted within strata, and `across` over them. Each stratum is kept if `by_stratum`.
  RisksAtHorizon(const Sample& given, HorizonTimes horizon, const SortedMarker& within,
                 const SortedMarker& across, bool survival, bool by_stratum, Workers& workers);

  const RankedRisks& rows() const { return *rows_; }

  // Calls visit(stratum, its sample, its rows, its workers) for those that are kept.
  template <class Visit>
  void for_each_alone(Workers& workers, const Visit& visit) const {
    if (strata_.empty()) return;
    for_each_stratum(rows_->sample(), workers, [&](std::size_t s, Range, Workers& task_workers) {
      if (strata_[s]) visit(s, strata_[s]->sample, *strata_[s]->rows, task_workers);
    });
  }

  // Calls fit(a stratum's influences by unit, or null), and puts those in their place.
  template <class Fit>
  void with_influence(std::size_t stratum, std::size_t cells, double* by_position,
                      const Fit& fit) const {
    if (!by_position) return fit(nullptr);
    const std::size_t units = strata_[stratum]->sample.units();
    const Buffer<double> by_unit(cells * units);
    fit(by_unit.data());
    double* first = by_position + rows_->sample().bounds[stratum];
    for (std::size_t cell = 0; cell < cells; ++cell)
      std::copy_n(by_unit.data() + cell * units, units, first + cell * sample.positions());
  }

  const Sample& sample;
  const HorizonTimes times;
  const bool of_survival;

 private:
  struct Alone {
    Alone(const Sample& whole, std::size_t stratum, Workers& workers)
        : sample(whole, stratum, workers) {}
    Sample sample;
    std::optional<RankedRisks> rows;
  };

  std::vector<double> weights_;  // The sample's, with none on the strata that do not count.
  std::optional<RankedRisks> rows_;
  std::vector<std::unique_ptr<Alone>> strata_;
};

// The cases and controls whose risk is above a threshold.
struct RocPoint {
  double threshold, cases, controls;
};

// Writes a point for each of these shares of the rows and each of these thresholds, in ascending
// order, and last one for all rows.
void fill_roc_points(const RankedRisks& rows, std::span<const double> shares,
                     std::span<const double> thresholds, RocPoint* points, Workers& workers);

}  // namespace concordant
