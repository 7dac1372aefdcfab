// Small square matrices, stored by row.
#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "base/workers.hpp"

namespace concordant {

// a b a', for square matrices of which b is symmetric.
inline std::vector<double> congruent(const std::vector<double>& a, const std::vector<double>& b,
                                     std::size_t size, Workers& workers) {
  const auto times_transposed = [&](const std::vector<double>& left,
                                    const std::vector<double>& right) {
    std::vector<double> product(size * size);
    for (std::size_t i = 0; i < size; ++i) {
      workers.poll();
      const double* row = &left[i * size];
      for (std::size_t j = 0; j < size; ++j) {
        product[i * size + j] = std::inner_product(row, row + size, &right[j * size], 0.0);
      }
    }
    return product;
  };
  std::vector<double> result = times_transposed(times_transposed(a, b), a);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) result[j * size + i] = result[i * size + j];
  }
  return result;
}

// Solves with a symmetric positive definite matrix.
class Cholesky {
 public:
  // Reads the lower triangle, and stops at the first column whose pivot is not above its floor.
  Cholesky(std::vector<double> matrix, const std::vector<double>& floors, Workers& workers)
      : size_(floors.size()), factor_(std::move(matrix)) {
    for (; rank_ < size_; ++rank_) {
      workers.poll();
      const std::size_t a = rank_;
      for (std::size_t b = 0; b <= a; ++b) {
        for (std::size_t k = 0; k < b; ++k) at(a, b) -= at(a, k) * at(b, k);
        if (b < a) at(a, b) /= at(b, b);
      }
      if (!(at(a, a) > floors[a])) return;
      at(a, a) = std::sqrt(at(a, a));
    }
  }

  bool complete() const { return rank_ == size_; }
  std::size_t rank() const { return rank_; }

  std::vector<double> solve(std::vector<double> x) {
    for (std::size_t a = 0; a < size_; ++a) {
      for (std::size_t b = 0; b < a; ++b) x[a] -= at(a, b) * x[b];
      x[a] /= at(a, a);
    }
    return substitute_back(std::move(x));
  }

  // The combination of the earlier columns that comes closest to the one it stopped at.
  std::vector<double> explain_stop() { return substitute_back({&at(rank_, 0), &at(rank_, rank_)}); }

  std::vector<double> inverse(Workers& workers) {
    std::vector<double> result(size_ * size_);
    for (std::size_t a = 0; a < size_; ++a) {
      workers.poll();
      std::vector<double> unit(size_);
      unit[a] = 1;
      const std::vector<double> column = solve(std::move(unit));
      for (std::size_t b = 0; b <= a; ++b)
        result[a * size_ + b] = result[b * size_ + a] = column[b];
    }
    return result;
  }

 private:
  double& at(std::size_t a, std::size_t b) { return factor_[a * size_ + b]; }

  std::vector<double> substitute_back(std::vector<double> x) {
    for (std::size_t a = x.size(); a-- > 0;) {
      x[a] /= at(a, a);
      for (std::size_t b = 0; b < a; ++b) x[b] -= at(a, b) * x[a];
    }
    return x;
  }

  std::size_t size_;
  std::size_t rank_ = 0;
  std::vector<double> factor_;
};

}  // namespace concordant
