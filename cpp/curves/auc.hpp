// The area under the ROC curve of "event by t", with inverse probability of censoring weights.
#pragma once

#include <span>

#include "base/workers.hpp"
#include "sort/column.hpp"
#include "sort/marks.hpp"

namespace concordant {

// By position in time order. Events of every cause are marked as events.
struct AucOutcome {
  std::span<const Mark> marks;
  const double* weight;
  const double* exit_weight;  // weight / G(T-): positive for a case, negative for another cause.
  bool censoring_estimated;   // Whether G comes from these rows, and so adds to their influence.
};

// Positions in time order, listed by ascending marker.
struct MarkerOrder {
  const Row* positions;
  const Mark* marks;
};

struct Horizon {
  std::size_t rows_ended;  // Those with T <= t.
  double survivor_factor;  // 1 / G(t)
};

struct AucOutput {
  double* estimates;
  double* variances = nullptr;  // Sums of squared influences; null skips the work.
  double* influence = nullptr;  // Horizons by positions, if it is wanted as well.
};

void ipcw_auc(const AucOutcome& outcome, MarkerOrder order, std::span<const Horizon> horizons,
              AucOutput out, Workers& workers);

}  // namespace concordant
