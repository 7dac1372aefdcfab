// Cox models from the caller's columns.
#pragma once

#include "cox/fit.hpp"

namespace concordant {

struct Covariate {
  const double* values;  // By row.
  double centre;         // The predictor is 0 there.
  double noise;          // The largest difference that may be mere rounding.
};

struct CoxModel {
  CoxFit fit;  // In the covariates' own units.
  // At each time of a failure, in the sample's order.
  std::vector<Row> positions;
  std::vector<double> log_cumulative_hazard;
};

struct CoxRequest {
  bool efron = false;
  bool sandwich = false;
  bool of_censoring = false;
  std::span<const double> held = {};  // If there are any, coefficients that are not to be fitted.
};

// Throws Undefined if there is no single finite fit.
CoxModel fit_model(const SortedSample& sample, const Row* other_end,
                   std::span<const Covariate> covariates, CoxRequest request, Workers& workers);

// The three arrays of an Ipcw, by position, from a model of censoring.
void fill_ipcw_of_model(const SortedSample& sample, const CoxModel& model, double* inverse,
                        double* hazard_before, double* hazard_ratio);

}  // namespace concordant
