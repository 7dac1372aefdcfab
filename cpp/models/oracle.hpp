// The sums behind the C that a perfect model would get in a given cohort.
#pragma once

#include <array>
#include <span>

#include "base/workers.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

// The baseline that goes with given linear predictors, for a sample without options.

// For each time with an event; both have room for every position.
struct BreslowSteps {
  double* cumulative_hazard;  // For the highest predictor.
  double* both_followed;      // The square of G just before that time.
};

// `predictor` is by row, and `inverse` is 1 / G by position. Returns the number of steps.
std::size_t breslow_steps(const SortedSample& sample, const double* predictor, double highest,
                          const double* inverse, BreslowSteps out, Workers& workers);

// The rest sums products of Chebyshev polynomials, over values from `floor` to `floor` + 1.

inline constexpr std::size_t kPolynomials = 16;
using Polynomials = std::array<double, kPolynomials>;

struct PanelSums {
  Polynomials total{};
  std::array<Polynomials, kPolynomials> products{};

  // The other's values lie above these, so `total` adds to its products.
  PanelSums& operator+=(const PanelSums& other);
};

// `values` ascend. Sums mass * T(value), and over pairs the masses times T(higher) T(lower)'. A
// value's ordered pairs with itself weigh `tied_mass`, and count half. Null stands for masses of 1
// and no such pairs.
PanelSums sum_ordered_pairs(std::span<const double> values, double floor, const double* mass,
                            const double* tied_mass, Workers& workers);

// From the second value on, sums weight * T(value) (T(the value before) - T(value))'.
PanelSums sum_steps(std::span<const double> values, double floor, const double* weights,
                    Workers& workers);

}  // namespace concordant
