// For each score, the sums over all other scores that CPE's variance needs.
#pragma once

#include <span>

#include "base/workers.hpp"

namespace concordant {

// With d the gap from the other score and u Gonen and Heller's smoothed pair term.
struct SmoothedSums {
  double excess = 0;   // Of u(d) - 1/2. Like the other two, it is 0 for a tie.
  double squared = 0;  // Of its square.
  double slope = 0;    // Of u'(d).

  void add(const SmoothedSums& term, double weight) {
    excess += weight * term.excess;
    squared += weight * term.squared;
    slope += weight * term.slope;
  }
};

// `values` ascend strictly, and each occurs `counts` times.
struct Levels {
  std::span<const double> values;
  const double* counts;
};

// In near-linear time, to about 1e-10.
void smoothed_sums(Levels levels, double bandwidth, SmoothedSums* sums, Workers& workers);

void smoothed_sums_pairwise(Levels levels, double bandwidth, SmoothedSums* sums, Workers& workers);

}  // namespace concordant
