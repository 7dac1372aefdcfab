// A sample seen from its horizons, under the weights for censoring that all its models share.
#pragma once

#include <functional>

#include "horizon/cases_and_controls.hpp"
#include "horizon/markers.hpp"

namespace concordant {

// The cases and controls at one horizon as single rows, with the models' markers there.
class AtHorizon : public CasesAndControls {
 public:
  AtHorizon(const Sample& sample, const Horizon& horizon, SharedMarkers of_models,
            SharedGroups censoring_groups, Workers& workers)
      : CasesAndControls(sample, horizon, std::move(censoring_groups), workers),
        markers(std::move(of_models)) {}

  void gather_weights(std::span<const Row> positions, CaseControlWeight* found) const;

  // A model's probabilities of the event, by slot.
  Buffer<double> risks(std::size_t model, Workers& workers) const;

  // By position, the inverse of its row's chance of being observed up to the horizon. It is 0 for a
  // row that is neither a case nor a control there.
  Buffer<double> ipcw(Workers& workers) const;

  const SharedMarkers markers;
};

// Threads may share it.
class Horizons {
 public:
  Horizons(const Sample& given, std::vector<Horizon> at, std::shared_ptr<const Models> scored,
           bool censoring_by_score)
      : sample(given),
        times(std::move(at)),
        models(std::move(scored)),
        by_score(censoring_by_score) {}

  std::size_t size() const { return times.size(); }

  // Calls visit(a horizon's number, the sample there) for one after another. So only one horizon's
  // weights are held at a time.
  using Visit = std::function<void(std::size_t, const AtHorizon&)>;
  void for_each(Workers& workers, const Visit& visit) const;

  // If there is one horizon, its weights are kept, and serve every statistic.
  const AtHorizon& only(Workers& workers) const;

  // The sample's life table, if it has one that will do. `sums` is how many each cell would need.
  const LifeTable* table(std::size_t sums, bool needs_rows, Workers& workers) const;

  const Sample& sample;
  const std::vector<Horizon> times;
  const std::shared_ptr<const Models> models;
  const bool by_score;  // Whether censoring is estimated within groups of the models' markers.

 private:
  using Found = std::function<void(std::size_t, std::unique_ptr<const AtHorizon>)>;
  void weigh_each(Workers& workers, const Found& use) const;

  Lazy<std::unique_ptr<const AtHorizon>> only_;
};

}  // namespace concordant
