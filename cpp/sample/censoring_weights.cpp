#include "sample/censoring_weights.hpp"

#include <algorithm>

#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// N with delayed entry. A row that enters just as another is censored takes its place, so that
// splitting a row in two changes nothing.
double net_inflow(const Timeline& sample, Range stratum) {
  double total = 0;
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    total += std::max(set.entered - set.censored, 0.0);
  });
  return total;
}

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

// The derivative itself. Early risk sets may be too small for the approximation above.
LogSteps exact_steps(const RiskSet& set) {
  const double before = reciprocal(set.survivors);
  const double after = reciprocal(set.remaining);
  return {after - before, 0, -before, after};
}

template <bool kHasEntry>
void add_effect(const Timeline& given, Range stratum, std::size_t survivors, Term* terms) {
  const Timeline sample = given;  // A local copy stays in registers.
  Term total{};
  for (std::size_t p = stratum.begin; p < stratum.end; ++p) total += terms[p];
  const Term per_size = total * (kHasEntry ? reciprocal(net_inflow(sample, stratum)) : 0);

  Term later = total;  // The terms whose K is taken after this time.
  Term drift{};        // The effect so far of staying at risk.
  const auto pass_time = [&](const RiskSet& set) {
    const auto [begin, end] = set.positions;
    LogSteps steps{};
    if (!kHasEntry || begin < survivors) {
      for (std::size_t p = begin; p < end; ++p) later = later - terms[p];
      steps = kHasEntry ? exact_steps(set) : martingale_steps(set);
    }
    const Term before = drift;
    drift = drift - later * steps.stays;
    for (std::size_t p = begin; p < end; ++p) {
      const double censored = is_censored(sample.marks[p]);
      Term effect = before - later * (steps.fails + censored * (steps.is_censored - steps.fails));
      if constexpr (kHasEntry) {
        const Term inflow = set.entered > set.censored ? per_size : Term{};
        // A row's drift begins at its entry, so the drift until then is taken off there.
        effect = is_entry(sample.marks[p]) ? inflow - later * steps.enters - drift
                                           : effect - inflow * censored;
      }
      terms[p] += effect * sample.weight(p);
    }
  };
  // Without entry, all that is left for the survivors is the drift.
  const std::size_t until = kHasEntry ? stratum.end : survivors;
  for_each_risk_set(sample, stratum, pass_time, until);
  for (std::size_t p = until; p < stratum.end; ++p) terms[p] += drift * sample.weight(p);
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

double fill_inflow_terms(const Timeline& sample, Range stratum, double* terms) {
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    for (std::size_t p = set.positions.begin; p < set.positions.end; ++p) {
      const int flow = is_entry(sample.marks[p]) - is_censored(sample.marks[p]);
      terms[p] = set.entered > set.censored ? flow * sample.weight(p) : 0;
    }
  });
  return net_inflow(sample, stratum);
}

void add_censoring_effect(const Timeline& sample, Range stratum, std::size_t survivors,
                          Term* terms) {
  (sample.has_entry() ? add_effect<true> : add_effect<false>)(sample, stratum, survivors, terms);
}

}  // namespace concordant
