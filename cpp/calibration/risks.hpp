// One model's probabilities at one horizon, ranked and weighted: overall, and in each stratum.
#pragma once

#include "calibration/ranked_risks.hpp"
#include "sample/strata.hpp"

namespace concordant {

// What the guides' recipe reads. It has none across several strata.
struct GuideRows {
  const Sample& sample;  // With one stratum.
  Range at_horizon;      // Its positions at the horizon's own time.
  const double* scores;  // By position, as RankedRisks::score.
  bool is_survival;
};

// Only strata that are followed to the horizon count.
class RisksAtHorizon {
 public:
  // `horizons` has one horizon, and must outlive this.
  RisksAtHorizon(const Horizons& horizons, std::size_t of_model, bool follows_guide,
                 Workers& workers);

  const RankedRisks& rows() const { return *rows_; }
  const Marker& marker() const { return *at.markers[model]; }

  // For the sample or one of its strata; nothing unless the guides' recipe is to serve there.
  std::optional<GuideRows> for_guide(const Sample& some, std::size_t stratum,
                                     Workers& workers) const;

  // Calls visit(stratum, its sample, its rows, its workers).
  template <class Visit>
  void for_each_alone(Workers& workers, const Visit& visit) const {
    const SortedMarker& sorted = marker().within_strata(workers);
    const auto rank = [&](std::size_t s, const Sample& alone, Workers& task_workers) {
      if (!at.sizes[s].is_followed) return;
      const RankedRisks rows(alone.sorted(task_workers), at, at.timeline.stratum(s), sorted,
                             marker().is_survival(), task_workers);
      visit(s, alone, rows, task_workers);
    };
    concordant::for_each_alone(sample, workers, rank);
  }

  const Sample& sample;
  const Horizon horizon;
  const AtHorizon& at;
  const std::size_t model;
  const bool by_guide;

 private:
  std::vector<double> weights_;  // The sample's, with none on the strata that do not count.
  Buffer<double> scores_;        // For the guides' recipe.
  std::optional<RankedRisks> rows_;
};

}  // namespace concordant
