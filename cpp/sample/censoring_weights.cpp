#include "sample/censoring_weights.hpp"

#include <algorithm>

#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

double entered_weight(const Timeline& sample, Range stratum) {
  double total = 0;
  for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
    total += sample.weight(p) * is_entry(sample.marks[p]);
  }
  return total;
}

void fill(double* weights, Range positions, double value) {
  weights[positions.begin] = value;  // Most times have one row.
  for (std::size_t p = positions.begin + 1; p < positions.end; ++p) weights[p] = value;
}

// A running product, which stays exactly 1 until someone is censored.
std::size_t fill_inverse(const Timeline& sample, Range stratum, double size, double* weights) {
  Emptying emptying(stratum);
  double inverse = sample.has_entry() ? 0 : 1;
  double event_free = size;  // N S(u), kept for when no one is at risk.
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    fill(weights, set.positions, inverse);
    if (set.survivors > 0 && set.remaining > 0) [[likely]] {
      inverse *= set.survivors / set.remaining;
      if (!sample.has_entry()) return;
    } else {
      if (set.at_risk > 0) event_free = inverse * set.survivors;
      inverse = event_free * reciprocal(set.remaining);
    }
    emptying.see(set);
  });
  return emptying.position();
}

}  // namespace

void fill_time_weights(const Timeline& sample, TimeWeight kind, double* weights, Row* emptied,
                       Workers& workers) {
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers&) {
    if (kind == TimeWeight::kLogRank) {
      emptied[s] = static_cast<Row>(stratum.end);
      return for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
        fill(weights, set.positions, reciprocal(set.at_risk));
      });
    }
    const auto size_of = kind == TimeWeight::kPeto ? entered_weight : net_inflow;
    const double size = sample.has_entry() ? size_of(sample, stratum) : 0;
    emptied[s] = static_cast<Row>(fill_inverse(sample, stratum, size, weights));
  });
}

double net_inflow(const Timeline& sample, Range stratum) {
  double total = 0;
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    total += std::max(set.entered - set.censored, 0.0);
  });
  return total;
}

double fill_inflow_terms(const Timeline& sample, Range stratum, double* terms) {
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    for (std::size_t p = set.positions.begin; p < set.positions.end; ++p) {
      const int flow = is_entry(sample.marks[p]) - is_censored(sample.marks[p]);
      terms[p] = set.entered > set.censored ? flow * sample.weight(p) : 0;
    }
  });
  return net_inflow(sample, stratum);
}

}  // namespace concordant
