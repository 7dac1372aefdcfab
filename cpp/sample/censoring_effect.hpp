// What each row does to a weighted sum through the estimate of K, the chance of being observed.
#pragma once

#include "sample/censoring_weights.hpp"

namespace concordant {

// What one unit of weight adds to log K after a time, by what its row does at that time.
struct LogSteps {
  double stays;
  double fails;
  double is_censored;
  double enters;
};

// riskRegression's martingale form, which divides by Y where the derivative has Y - d.
inline LogSteps martingale_steps(const RiskSet& set) {
  const double per_weight = reciprocal(set.at_risk);
  const double expected = set.censored * per_weight * per_weight;
  return {expected, expected, expected - per_weight, 0};
}

// The derivative itself. With entry, early risk sets may be too small for that approximation.
inline LogSteps exact_steps(const RiskSet& set) {
  const double before = reciprocal(set.survivors);
  const double after = reciprocal(set.remaining);
  return {after - before, 0, -before, after};
}

// `terms` are weighted by 1 / K: at their own time before `survivors`, and from there on at the
// time of that position. Calls use(position, what each unit of its weight does to their sum), and
// does not read that position's term again.
template <bool kHasEntry, class Terms, class Use>
void for_each_censoring_effect(const Timeline& given, Range stratum, std::size_t survivors,
                               const Terms* terms, const Use use) {
  const Timeline sample = given;  // A local copy stays in registers.
  Terms total{};
  for (std::size_t p = stratum.begin; p < stratum.end; ++p) total += terms[p];
  const Terms per_size = total * (kHasEntry ? reciprocal(net_inflow(sample, stratum)) : 0);

  Terms later = total;  // The terms whose K is taken after this time.
  Terms drift{};        // The effect so far of staying at risk.
  const auto pass_time = [&](const RiskSet& set) {
    const auto [begin, end] = set.positions;
    LogSteps steps{};
    if (!kHasEntry || begin < survivors) {
      for (std::size_t p = begin; p < end; ++p) later = later - terms[p];
      steps = kHasEntry ? exact_steps(set) : martingale_steps(set);
    }
    const Terms before = drift;
    drift = drift - later * steps.stays;
    for (std::size_t p = begin; p < end; ++p) {
      const double censored = is_censored(sample.marks[p]);
      Terms effect = before - later * (steps.fails + censored * (steps.is_censored - steps.fails));
      if constexpr (kHasEntry) {
        const Terms inflow = set.entered > set.censored ? per_size : Terms{};
        // A row's drift begins at its entry, so the drift until then is taken off there.
        effect = is_entry(sample.marks[p]) ? inflow - later * steps.enters - drift
                                           : effect - inflow * censored;
      }
      use(p, effect);
    }
  };
  // Without entry, all that is left for the survivors is the drift.
  const std::size_t until = kHasEntry ? stratum.end : survivors;
  for_each_risk_set(sample, stratum, pass_time, until);
  for (std::size_t p = until; p < stratum.end; ++p) use(p, drift);
}

}  // namespace concordant
