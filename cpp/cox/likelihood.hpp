// Cox's partial likelihood and its derivatives.
#pragma once

#include <span>
#include <vector>

#include "base/workers.hpp"
#include "sort/marks.hpp"

namespace concordant {

struct CoxData {
  const double* covariates;  // Rows in time order, each of `columns` values.
  std::size_t columns;
  std::span<const Mark> marks;
  bool efron;

  const double* row(std::size_t i) const { return covariates + i * columns; }
  std::vector<double> predict(std::span<const double> coefficients) const;
};

struct Likelihood {
  double log = 0;
  std::vector<double> gradient;
  std::vector<double> information;  // Minus the Hessian; only the lower triangle is filled.
  std::vector<double> magnitude;    // The diagonal before its cancellation, to judge rounding by.
};

Likelihood evaluate(const CoxData& data, std::span<const double> coefficients, Workers& workers);

}  // namespace concordant
