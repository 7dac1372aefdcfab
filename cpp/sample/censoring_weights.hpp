// K_i(u), the chance that a row without an event is under observation at u, and what follows from
// estimating it.
//
// From the sample alone, K(u) = Y(u) / (N S(u-)): the weight at risk, over the weight that would be
// if all N were followed throughout. Without entry that is the censoring curve G(u-).
#pragma once

#include "inference/influence.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {

// By position.
struct Ipcw {
  const double* inverse = nullptr;  // 1 / K_i at the position's own time.
  bool from_sample = false;         // Whether it is the estimate above, or else taken as known.

  // Under a Cox model for censoring, K_i(u) = exp(-hazard_before(u) * hazard_ratio[i]).
  const double* hazard_before = nullptr;
  const double* hazard_ratio = nullptr;
};

enum class TimeWeight {
  kInverseObservation,  // 1 / K(u)
  kPeto,                // The same, but with R's N: the weight of all rows, split or not.
  kLogRank,             // 1 / Y(u)
};

// Writes the weight of each position's time, and for each stratum its Emptying position.
void fill_time_weights(const Timeline& sample, TimeWeight kind, double* weights, Row* emptied,
                       Workers& workers);

// What one unit of weight adds to log K after a time, by what its row does at that time.
struct LogSteps {
  double stays;
  double fails;
  double is_censored;
  double enters;
};

// riskRegression's martingale form, which divides by Y where the derivative has Y - d.
inline LogSteps martingale_steps(const RiskSet& set) {
  const double per_weight = reciprocal(set.at_risk);
  const double expected = set.censored * per_weight * per_weight;
  return {expected, expected, expected - per_weight, 0};
}

// With entry: returns N, and writes each position's part in it.
double fill_inflow_terms(const Timeline& sample, Range stratum, double* terms);

// `terms` are weighted by 1 / K: at their own time before `survivors`, and from there on at the
// time of that position. Adds to each what its row does to their sum through the estimate of K.
void add_censoring_effect(const Timeline& sample, Range stratum, std::size_t survivors,
                          Term* terms);

}  // namespace concordant
