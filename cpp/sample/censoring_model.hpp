// What a sample assumes about censoring, and the weights that follow.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "cox/model.hpp"
#include "sample/censoring_weights.hpp"

namespace concordant {

// With neither a curve nor covariates, censoring is estimated from the sample, within strata. It
// has one of its three parts.
struct CensoringModel {
  // A supplied curve: 1 / G is 1 at first, and inverse[k] for the times from starts[k] on.
  std::vector<Key> starts;
  std::vector<double> inverse;

  std::vector<Covariate> covariates;  // For a Cox model. Their values must outlive the sample.

  // For statistics at a horizon: each row's group, numbered stratum by stratum.
  std::vector<Row> groups;
  std::size_t group_count = 0;

  bool has_curve() const { return !starts.empty(); }
};

// The arrays behind an Ipcw.
struct IpcwArrays {
  Ipcw view() const {
    return {inverse.data(), !emptied.empty(), hazard_before.data(), hazard_ratio.data()};
  }
  IpcwArrays within(Range stratum) const;  // For a sample without entry.

  Buffer<double> inverse, hazard_before, hazard_ratio;
  std::vector<Row> emptied;  // If they come from the sample, each stratum's Emptying position.
};

IpcwArrays weights_from_sample(const Timeline& sample, TimeWeight kind, Workers& workers);

IpcwArrays weights_from_curve(const Timeline& sample, const CensoringModel& model,
                              Workers& workers);

// Throws Undefined if a Cox model has no fit.
IpcwArrays weights_from_model(const SortedSample& sample, const CensoringModel& model,
                              Workers& workers);

}  // namespace concordant
