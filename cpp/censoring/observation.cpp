#include "censoring/observation.hpp"

#include <algorithm>

#include "sample/risk_sets.hpp"

namespace concordant {
namespace {

// N with delayed entry. A row that enters just as another is censored takes its place, so that
// splitting a row in two changes nothing.
double net_inflow(const Sample& sample, Range stratum) {
  double total = 0;
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    total += std::max(set.entered - set.censored, 0.0);
  });
  return total;
}

double entered_weight(const Sample& sample, Range stratum) {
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
std::size_t fill_inverse(const Sample& sample, Range stratum, double size, double* weights) {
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

// What one unit of weight adds to log K after a time, by what its row does at that time.
struct LogSteps {
  double stays;
  double fails;
  double is_censored;
  double enters;
};

// riskRegression's martingale form, which divides by Y where the derivative has Y - d.
LogSteps martingale_steps(const RiskSet& set) {
  const double per_weight = reciprocal(set.at_risk);
  const double expected = set.censored * per_weight * per_weight;
  return {expected, expected, expected - per_weight, 0};
}

// The derivative itself. Early risk sets may be too small for the approximation above.
LogSteps exact_steps(const RiskSet& set) {
  const double before = reciprocal(set.survivors);
  const double after = reciprocal(set.remaining);
  return {after - before, 0, -before, after};
}

}  // namespace

void fill_time_weights(const Sample& sample, TimeWeight kind, double* weights, Row* emptied,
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

double fill_size_terms(const Sample& sample, Range stratum, double* terms) {
  if (!sample.has_entry()) {
    Sum size;
    for (std::size_t p = stratum.begin; p < stratum.end; ++p) size += terms[p] = sample.weight(p);
    return size.value();
  }
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    for (std::size_t p = set.positions.begin; p < set.positions.end; ++p) {
      const int flow = is_entry(sample.marks[p]) - is_censored(sample.marks[p]);
      terms[p] = set.entered > set.censored ? flow * sample.weight(p) : 0;
    }
  });
  return net_inflow(sample, stratum);
}

void add_censoring_effect(const Sample& sample, Range stratum, std::size_t survivors, Term* terms) {
  Term total{};
  for (std::size_t p = stratum.begin; p < stratum.end; ++p) total += terms[p];
  const bool has_entry = sample.has_entry();
  const Term per_size = total * (has_entry ? reciprocal(net_inflow(sample, stratum)) : 0);

  Term later = total;  // The terms whose K is taken after this time.
  Term drift{};        // The effect so far of staying at risk.
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    const auto [begin, end] = set.positions;
    const Term inflow = set.entered > set.censored ? per_size : Term{};
    if (begin >= survivors) {
      for (std::size_t p = begin; p < end; ++p) {
        const Mark mark = sample.marks[p];
        const Term effect = is_entry(mark) ? inflow - drift : drift - inflow * is_censored(mark);
        terms[p] += effect * sample.weight(p);
      }
      return;
    }
    for (std::size_t p = begin; p < end; ++p) later = later - terms[p];
    const LogSteps steps = has_entry ? exact_steps(set) : martingale_steps(set);
    const Term before = drift;
    drift = drift - later * steps.stays;
    for (std::size_t p = begin; p < end; ++p) {
      const Mark mark = sample.marks[p];
      const double censored = is_censored(mark);
      const double step = steps.fails + censored * (steps.is_censored - steps.fails);
      // A row's drift begins at its entry, so the drift until then is taken off there.
      const Term effect = is_entry(mark) ? inflow - later * steps.enters - drift
                                         : before - later * step - inflow * censored;
      terms[p] += effect * sample.weight(p);
    }
  });
}

}  // namespace concordant
