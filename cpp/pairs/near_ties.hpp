// What scikit-survival's conventions add to exact pair counts.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

// Comparable pairs whose scores differ by at most a tolerance, but do differ.
struct NearTies {
  std::int64_t concordant = 0;
  std::int64_t discordant = 0;
  double weighted_concordant = 0;  // By the event's time weight.
  double weighted_discordant = 0;
};

// The sample has one stratum and no options. `scores` ascend, and `positions` are theirs. With
// `single`, gaps are rounded to float32, as they are when float32 scores are subtracted.
// `time_weights` may be null.
NearTies count_near_ties(const SortedSample& sample, std::span<const double> scores,
                         const Row* positions, double tolerance, bool single,
                         const double* time_weights, Workers& workers);

// Pairs of an event and a censoring at one time.
std::int64_t count_shared_times(const SortedSample& sample, Workers& workers);

}  // namespace concordant
