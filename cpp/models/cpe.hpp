// The sum behind Gonen and Heller's estimate: 1 / (1 + exp(-gap)) over pairs of finite scores.
#pragma once

#include <cstddef>
#include <span>

#include "base/sum.hpp"
#include "base/workers.hpp"

namespace concordant {

// A run of sorted scores, reduced to what pairs with scores outside it need.
//
// With u = exp(-gap), a pair's term 1 / (1 + u) equals a polynomial in u to rounding, and u^k
// factors at any point between the two scores. Runs are summarised in short blocks and joined in
// a balanced tree, so rounding grows with the block length and log n, not with n.

inline constexpr std::size_t kPowers = 20;

// Only doubles, so that a run travels between processes as a plain array.
struct Run {
  double untied_sum = 0;  // Ties are left out here: subtracting them later could cancel.
  double untied_pairs = 0;
  double rows = 0;
  double first = 0;
  double last = 0;
  double from_first[kPowers] = {};  // Sums of exp(-k (score - first)), k = 1, 2, ...
  double to_last[kPowers] = {};     // Sums of exp(-k (last - score)).
};

// `values` ascend strictly, and each occurs `counts` times.
Run summarise(std::span<const double> values, const double* counts);

// Each run must lie wholly above those before it, except that neighbours may hold one and the same
// score. Empty runs are allowed.
Run join(std::span<const Run> runs);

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
