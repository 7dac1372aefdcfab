// The share of a pair statistic's variance that the jackknife counts twice.
//
// Each pair's own square enters through both of its rows. In one large sample that is negligible,
// and in matched pairs it is half of the variance. The rule for intervals suits a single stratum as
// it is, so it is taken off for all strata but one.
#pragma once

#include <algorithm>

#include "base/sum.hpp"

namespace concordant {

inline double counted_twice(double own_squares, double variance, std::size_t strata) {
  return std::min(own_squares * reciprocal(variance), 0.5) * (1 - 1 / static_cast<double>(strata));
}

// Between two pairs with a row in common. For C it is that of a score that does not rank. In an AUC
// they also share that row's estimated weight, which in a small stratum is noisy.
inline constexpr double kCorrelationInC = 1.0 / 3;
inline constexpr double kCorrelationInAuc = 1;

// Where pairs are not counted by kind: from the sums of the pairs' and of the rows' squared shares
// of all pairs' weight.
inline double typically_counted_twice(double of_pairs, double of_rows, double correlation,
                                      std::size_t strata) {
  return counted_twice(of_pairs, 2 * of_pairs + correlation * std::max(of_rows - 2 * of_pairs, 0.0),
                       strata);
}

}  // namespace concordant
