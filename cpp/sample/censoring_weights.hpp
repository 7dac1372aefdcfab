// K_i(u), the chance that a row without an event is under observation at u.
//
// From the sample alone, K(u) = Y(u) / (N S(u-)): the weight at risk, over the weight that would be
// if all N were followed throughout. Without entry that is the censoring curve G(u-).
#pragma once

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

// N with delayed entry. A row that enters just as another is censored takes its place, so that
// splitting a row in two changes nothing.
double net_inflow(const Timeline& sample, Range stratum);

// With entry: returns N, and writes each position's part in it.
double fill_inflow_terms(const Timeline& sample, Range stratum, double* terms);

}  // namespace concordant
