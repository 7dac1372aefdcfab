// The middle of a sandwich covariance.
#pragma once

#include <vector>

#include "timeline/sorted_sample.hpp"

namespace concordant {

// The sum over independent units of U U', a unit's U being the sum of its positions' residuals.
class ResidualProducts {
 public:
  ResidualProducts(const SortedSample& sample, std::size_t columns)
      : units_(sample.units),
        columns_(columns),
        by_unit_(units_ ? sample.unit_count * columns : 0),
        products_(columns * columns) {}

  // For copies of a row, `residual` must already be scaled by the root of their concentration.
  void add(std::size_t position, const double* residual) {
    if (!units_) return add_product(residual);
    for (std::size_t a = 0; a < columns_; ++a) {
      by_unit_[units_[position] * columns_ + a] += residual[a];
    }
  }

  std::vector<double> finish(Workers& workers) {
    for (std::size_t i = 0; i < by_unit_.size(); i += columns_) {
      if (i / columns_ % kBatch == 0) workers.poll();
      add_product(&by_unit_[i]);
    }
    return products_;
  }

 private:
  void add_product(const double* u) {
    for (std::size_t a = 0; a < columns_; ++a) {
      for (std::size_t b = 0; b < columns_; ++b) products_[a * columns_ + b] += u[a] * u[b];
    }
  }

  const Row* units_;
  std::size_t columns_;
  std::vector<double> by_unit_;
  std::vector<double> products_;
};

}  // namespace concordant
