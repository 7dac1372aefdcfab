// The sum behind Gonen and Heller's estimate: 1 / (1 + exp(-gap)) over pairs of finite scores.
#pragma once

#include <span>

#include "base/sum.hpp"
#include "base/workers.hpp"
#include "models/cpe_run.hpp"

namespace concordant {

// In O(n log n).
Run summarise_scores(std::span<const double> scores, Workers& workers);

struct PairwiseSum {
  Sum untied;
  double untied_pairs = 0;

  PairwiseSum& operator+=(const PairwiseSum& other) {
    untied += other.untied;
    untied_pairs += other.untied_pairs;
    return *this;
  }
};

// Term by term. `counts` is null if all are 1.
PairwiseSum sum_pairwise(std::span<const double> scores, const double* counts, Workers& workers);

}  // namespace concordant
