// The risk that was observed by one horizon.
#pragma once

#include "horizon/metric.hpp"

namespace concordant {

// The number of cases over the number that `risk`, by row, predicts. With entry the rows seen are
// those who lasted until then, so the predictions are weighted as the cases are.
void evaluate_observed_over_expected(const FollowedSample& sample, std::span<const Row> order,
                                     const Horizons& horizons, const double* risk,
                                     HorizonSizes* sizes, const RatioOutput& out, Workers& workers);

// Only doubles, so that a table of them is a plain array.
struct GroupRisk {
  // In proportion to the group's size at the start of time: each entrant stands for 1 / S rows.
  double size = 0;
  double incidence = 0;  // Aalen and Johansen's, at the group's last time up to the horizon.
  double followed = 0;   // 1 if that is its incidence at the horizon.
};

// Group g has the rows whose score is above above[g] and at most up_to[g].
struct ScoreGroups {
  const double* score;  // By row.
  std::span<const double> above;
  const double* up_to;
};

// The sample has one stratum. Positions from `reached` on are at the horizon or later, and from
// `passed` on later.
void fill_group_risks(const SortedSample& sample, ScoreGroups groups, std::size_t reached,
                      std::size_t passed, GroupRisk* risks, Workers& workers);

}  // namespace concordant
