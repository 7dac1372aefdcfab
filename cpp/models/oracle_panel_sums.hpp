// Sums of products of Chebyshev polynomials, over values in a panel from `floor` to `floor` + 1.
#pragma once

#include <array>
#include <span>

#include "base/workers.hpp"

namespace concordant {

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
