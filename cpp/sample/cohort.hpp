// What a sample of rows and its life table have in common: follow-up, and the weights for censoring
// that follow from it. Code that takes a Cohort cannot read single rows.
#pragma once

#include <memory>

#include "base/lazy.hpp"
#include "sample/censoring_model.hpp"

namespace concordant {

struct CohortOptions {
  std::size_t strata = 1;
  bool has_entry = false, has_competing = false;
  bool has_sampling_weights = false, has_counts = false;
  int weight_exponent = 0;  // Weights are used over 2^this, so that their products stay in range.
  std::shared_ptr<const CensoringModel> censoring = {};  // Null if it is estimated as one curve.
  std::vector<Flag> left_out = {};                       // By stratum; empty if none is.
};

class Cohort {
 public:
  explicit Cohort(CohortOptions options) : options_(std::move(options)) {}
  virtual ~Cohort() = default;

  std::size_t strata() const { return options_.strata; }
  bool is_left_out(std::size_t stratum) const {
    return !options_.left_out.empty() && options_.left_out[stratum];
  }
  bool has_competing() const { return options_.has_competing; }
  bool has_entry() const { return options_.has_entry; }
  bool has_weights() const { return has_sampling_weights() || has_counts(); }
  bool has_sampling_weights() const { return options_.has_sampling_weights; }
  bool has_counts() const { return options_.has_counts; }
  bool has_supplied_curve() const { return options_.censoring && options_.censoring->has_curve(); }
  int weight_exponent() const { return options_.weight_exponent; }

  virtual const Timeline& timeline(Workers& workers) const = 0;

  const IpcwArrays& estimated_weights(TimeWeight kind, Workers& workers) const {
    return estimated_weights_[static_cast<int>(kind)].get(
        [&] { return weights_from_sample(timeline(workers), kind, workers); });
  }

  // Under the model of censoring.
  virtual const IpcwArrays& ipcw(Workers& workers) const {
    if (!has_supplied_curve()) return estimated_weights(TimeWeight::kInverseObservation, workers);
    return modelled_weights_.get(
        [&] { return weights_from_curve(timeline(workers), *options_.censoring, workers); });
  }

 protected:
  CohortOptions options_;
  Lazy<IpcwArrays> estimated_weights_[3], modelled_weights_;
};

}  // namespace concordant
