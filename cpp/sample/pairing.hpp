// The covariance between several models' estimates, from their influences.
#pragma once

#include "inference/covariance.hpp"
#include "inference/estimate.hpp"
#include "sample/sample.hpp"

namespace concordant {

// Where a statistic writes for several models. Without `overall` they are not paired.
template <class Record>
struct ModelsOutput {
  std::vector<EstimateOutput<Record>> models;
  CovarianceOutput overall = {};  // Estimates by models by models.
  CovarianceOutput strata = {};   // Estimates by strata by models by models.
};

// Influences have a number for every row, so those of only a few estimates are held at once. Write
// an estimate for every model, and pair it before `held` further ones are written.
template <class Record>
class Pairing {
 public:
  Pairing(const Sample& sample, const ModelsOutput<Record>& out, std::size_t held = 1)
      : sample_(sample), out_(out), models_(out.models), held_(held) {
    if (!out.overall.covariance) return;
    const bool within_strata = out.strata.covariance && sample.strata() > 1;
    for (EstimateOutput<Record>& model : models_) {
      model.by_unit = room_.emplace_back(held * sample.units()).data();
      if (within_strata) model.by_position = room_.emplace_back(held * sample.positions()).data();
    }
  }

  const EstimateOutput<Record>& operator[](std::size_t model) const { return models_[model]; }

  void pair(std::size_t index, Workers& workers) const {
    if (!out_.overall.covariance) return;
    const std::size_t square = models_.size() * models_.size(), slot = index % held_;
    std::vector<const double*> by_unit, by_position;
    for (const EstimateOutput<Record>& model : models_) {
      by_unit.push_back(model.by_unit + slot * sample_.units());
      if (model.by_position) by_position.push_back(model.by_position + slot * sample_.positions());
    }
    fill_covariance(by_unit, sample_.units(), out_.overall.from(index * square), workers);
    if (!out_.strata.covariance) return;
    const CovarianceOutput strata = out_.strata.from(index * sample_.strata() * square);
    if (by_position.empty()) return fill_covariance(by_unit, sample_.units(), strata, workers);
    fill_covariances(by_position, sample_.sorted(workers), strata, workers);
  }

 private:
  const Sample& sample_;
  const ModelsOutput<Record>& out_;
  std::vector<EstimateOutput<Record>> models_;
  std::size_t held_;
  std::vector<Buffer<double>> room_;
};

}  // namespace concordant
