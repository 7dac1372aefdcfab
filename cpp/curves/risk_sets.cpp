#include "curves/risk_sets.hpp"

#include <algorithm>

#include "base/sum.hpp"
#include "base/workers.hpp"

namespace concordant {
namespace {

// Summing from the end makes the last survivors exactly zero, and so the curves too.
void fill_curves(Range times, const RiskSets& out) {
  Sum later;
  for (std::size_t t = times.end; t-- > times.begin;) {
    later += out.censored[t];
    out.survivors[t] = std::max(later.value(), 0.0);
    later += out.events[t];
  }
  double survival = 1;
  double censoring = 1;
  for (std::size_t t = times.begin; t < times.end; ++t) {
    out.survival_before[t] = survival;
    out.censoring_before[t] = censoring;
    const double survivors = out.survivors[t];
    const double at_risk = survivors + out.events[t];
    if (at_risk > 0) survival *= survivors / at_risk;
    if (survivors > 0) censoring *= (survivors - out.censored[t]) / survivors;
  }
}

}  // namespace

std::size_t count_distinct(std::span<const Mark> marks) {
  std::size_t count = 0;
  for (const Mark mark : marks) count += (mark & kNewValue) != 0;
  return count;
}

void fill_risk_sets(std::span<const Mark> marks, std::span<const Row> bounds, const double* weights,
                    const RiskSets& out) {
  std::size_t time = 0;
  for (std::size_t stratum = 0; stratum + 1 < bounds.size(); ++stratum) {
    const std::size_t first_time = time;
    for (Row i = bounds[stratum], end = bounds[stratum + 1]; i < end; ++time) {
      out.first_position[time] = i;
      double events = 0;
      double censored = 0;
      do {
        const double weight = weights ? weights[i] : 1;
        const double as_event = weight * (marks[i] & kEvent);
        events += as_event;
        censored += weight - as_event;
      } while (++i < end && !(marks[i] & kNewValue));
      out.events[time] = events;
      out.censored[time] = censored;
    }
    fill_curves({first_time, time}, out);
  }
}

}  // namespace concordant
