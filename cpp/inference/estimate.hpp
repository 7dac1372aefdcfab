// Finished numbers: what every statistic returns for each horizon, period, group or stratum.
#pragma once

#include <cmath>
#include <limits>

#include "inference/influence.hpp"

namespace concordant {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// How many equal weights would be as informative as these (Kish's formula).
inline double effective_count(double total, double squared) {
  return squared > 0 ? total * total / squared : 0;
}

// What a standard error rests on. The counts are effective ones, and need not be whole.
struct EffectiveSize {
  double events = kInfinity;  // Or their partners or controls, if those are fewer.
  double clusters = kInfinity;
  double counted_twice = 0;  // The share of the variance that is too much; see small_strata.hpp.
  double unaccounted = 0;  // Under a model of censoring, the share that no observed row stands for.
  double rows = kInfinity;    // At a horizon, the cases and controls.
  double most = kInfinity;    // For observed / expected, its value if all rows were cases.
  double rise = 0, fall = 0;  // For net benefit, what one more case or control would change.
};

// The record of any statistic begins with these fields.
struct Estimate {
  double estimate = kNaN;
  double std_error = kNaN;
  EffectiveSize size;
};

// Influences sum to zero, so a single cluster shows no variance, and has no standard error.
inline Estimate estimate_of(double estimate, InfluenceSums sums, double events, bool has_clusters) {
  const double units = effective_count(sums.shares, sums.squared_shares);
  const bool has_error = !std::isnan(estimate) && units > (has_clusters ? 1 + 1e-9 : 0);
  return {estimate,
          has_error ? std::sqrt(sums.variance) : kNaN,
          {.events = events, .clusters = has_clusters ? units : kInfinity}};
}

// Where a statistic writes. All but `overall` may be null.
template <class Record>
struct EstimateOutput {
  Record* overall;
  std::size_t count = 1;
  bool with_errors = false;
  Record* strata = nullptr;  // Strata by estimates.
  double* by_row = nullptr;  // Estimates by rows: their influences.
  std::size_t stratum_stride = count;

  std::size_t rows = 0;

  // Room for the influences that Pairing needs, which later estimates overwrite.
  double* by_unit = nullptr;
  double* by_position = nullptr;  // Within each of several strata.

  EstimateOutput only(std::size_t index) const {
    EstimateOutput one = *this;
    one.overall += index;
    one.count = 1;
    if (strata) one.strata += index;
    if (by_row) one.by_row += index * rows;
    return one;
  }
  bool needs_rows() const { return by_unit || by_row; }
  bool needs_influence() const { return with_errors || by_row; }
};

}  // namespace concordant
