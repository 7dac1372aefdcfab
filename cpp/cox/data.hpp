// What a Cox model is fitted to.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "timeline/sorted_sample.hpp"

namespace concordant {

struct CoxData {
  SortedSample sample;
  const Row* other_end;  // With entry; see find_other_ends.
  double* covariates;    // By position, each of `columns` values.
  std::size_t columns;
  bool efron;
  bool of_censoring;  // Censored rows are then the ones that fail, after their time's events left.

  double* row(std::size_t position) const { return covariates + position * columns; }
  bool fails(std::size_t position) const {
    const Mark mark = sample.marks[position];
    return of_censoring ? is_censored(mark) : is_event(mark);
  }
  bool leaves_first(std::size_t position) const { return of_censoring && !fails(position); }

  std::vector<double> predict(std::span<const double> coefficients) const {
    std::vector<double> predictor(sample.size());
    for (std::size_t p = 0; p < predictor.size(); ++p) {
      predictor[p] = std::inner_product(coefficients.begin(), coefficients.end(), row(p), 0.0);
    }
    return predictor;
  }
};

// Polls after about a million operations, however wide the rows are.
class RowPoller {
 public:
  RowPoller(std::size_t columns, Workers& workers)
      : period_(1 + (1 << 20) / (64 + columns * columns)), workers_(workers) {}
  void operator()() {
    if (++rows_ < period_) return;
    rows_ = 0;
    workers_.poll();
  }

 private:
  std::size_t period_;
  std::size_t rows_ = 0;
  Workers& workers_;
};

}  // namespace concordant
