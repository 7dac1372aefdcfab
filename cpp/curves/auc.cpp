#include "curves/auc.hpp"

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"

namespace concordant {
namespace {

struct Roles {
  double as_case = 0;
  double as_control = 0;

  Roles& operator+=(Roles other) {
    as_case += other.as_case;
    as_control += other.as_control;
    return *this;
  }
};

// The rows in marker order with their weights beside them, gathered once for all horizons.
class Markers {
 public:
  Markers(const AucOutcome& outcome, MarkerOrder order, Workers& workers)
      : size_(outcome.marks.size()), order_(order), weights_(size_) {
    for_each_chunk(size_, workers, [&](Range rows) {
      for (std::size_t i = rows.begin; i < rows.end; ++i) {
        weights_[i] = {outcome.weight[order.positions[i]], outcome.exit_weight[order.positions[i]]};
      }
    });
  }

  Row position(std::size_t i) const { return order_.positions[i]; }

  // Arithmetic, because a branch on `ended` would go either way at random.
  Roles roles(std::size_t i, Horizon horizon) const {
    const double ended = position(i) < horizon.rows_ended;
    const double exit = ended * weights_[i].exit;
    const double as_case = (exit + std::abs(exit)) / 2;
    return {as_case, as_case - exit + (1 - ended) * weights_[i].own * horizon.survivor_factor};
  }

  // Calls visit(rows, their weight, the weight below) for each marker value; returns the total.
  template <class Visit>
  Roles for_each_value(Horizon horizon, const Visit& visit) const {
    Roles below;
    for (std::size_t i = 0; i < size_;) {
      const std::size_t first = i;
      Roles here = roles(i, horizon);
      while (++i < size_ && !(order_.marks[i] & kNewValue)) here += roles(i, horizon);
      visit(Range{first, i}, here, below);
      below += here;
    }
    return below;
  }

 private:
  struct Weights {
    double own;
    double exit;
  };
  std::size_t size_;
  MarkerOrder order_;
  Buffer<Weights> weights_;
};

// Adds each row's effect through the estimate of G to its direct effect.
void add_censoring_effect(const AucOutcome& outcome, Horizon horizon, double* influence) {
  const std::size_t rows = outcome.marks.size();
  double at_risk = 0;
  for (std::size_t i = horizon.rows_ended; i < rows; ++i) at_risk += outcome.weight[i];

  // Walking back in time, `later` is the effect of the rows past this time. The compensator is
  // summed from the horizon backwards, and its total is taken from every row at the end.
  double later = 0;
  for (std::size_t i = horizon.rows_ended; i < rows; ++i) later += influence[i];
  double compensator = 0;
  for (std::size_t end = horizon.rows_ended; end > 0;) {
    std::size_t begin = end;
    double censored = 0;
    double here = 0;
    do {
      --begin;
      at_risk += outcome.weight[begin];
      censored += outcome.weight[begin] * !(outcome.marks[begin] & kEvent);
      here += influence[begin];
    } while (begin > 0 && !(outcome.marks[begin] & kNewValue));
    const double per_weight = 1 / at_risk;
    const double jump = later * per_weight;
    for (std::size_t i = begin; i < end; ++i) {
      influence[i] += outcome.weight[i] * (jump * !(outcome.marks[i] & kEvent) + compensator);
    }
    compensator += jump * censored * per_weight;
    later += here;
    end = begin;
  }
  for (std::size_t i = 0; i < rows; ++i) influence[i] -= outcome.weight[i] * compensator;
}

}  // namespace

void ipcw_auc(const AucOutcome& outcome, MarkerOrder order, std::span<const Horizon> horizons,
              AucOutput out, Workers& workers) {
  const std::size_t rows = outcome.marks.size();
  const Markers markers(outcome, order, workers);
  PerWorker<Buffer<double>> scratch(workers);
  workers.for_each(horizons.size(), [&](std::size_t h, unsigned worker) {
    const Horizon horizon = horizons[h];
    double area = 0;
    const Roles total = markers.for_each_value(horizon, [&](Range, Roles here, Roles below) {
      area += here.as_case * (below.as_control + here.as_control / 2);
    });
    const double pairs = total.as_case * total.as_control;
    const double auc = out.estimates[h] = std::min(area / pairs, 1.0);
    if (!out.variances) return;

    double* influence = out.influence ? out.influence + h * rows : scratch[worker].at_least(rows);
    const double per_pair = 1 / pairs;
    markers.for_each_value(horizon, [&](Range tied, Roles here, Roles below) {
      const double of_case = below.as_control + here.as_control / 2 - auc * total.as_control;
      const double of_control = (1 - auc) * total.as_case - below.as_case - here.as_case / 2;
      for (std::size_t i = tied.begin; i < tied.end; ++i) {
        const Roles row = markers.roles(i, horizon);
        influence[markers.position(i)] =
            (row.as_case * of_case + row.as_control * of_control) * per_pair;
      }
    });
    if (outcome.censoring_estimated) add_censoring_effect(outcome, horizon, influence);
    double variance = 0;
    for (std::size_t i = 0; i < rows; ++i) variance += influence[i] * influence[i];
    out.variances[h] = variance;
  });
}

}  // namespace concordant
