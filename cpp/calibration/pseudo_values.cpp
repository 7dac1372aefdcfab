#include "calibration/pseudo_values.hpp"

#include <limits>
#include <vector>

#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// One time of the Aalen-Johansen estimate.
struct Step {
  Range positions;
  double at_risk;
  double hazard;  // Of any cause.
  double hazard_of_cause;
  double later = 0;  // The incidence from just after it to the horizon, given survival until then.
};

// How much lower survival and incidence are without a row, per unit of the weight it loses. Keeping
// these differences, and not the two curves, avoids subtracting numbers that agree to log n digits.
struct Drop {
  double survival = 0;
  double incidence = 0;
};

}  // namespace

void fill_pseudo_values(const SortedSample& sample, std::size_t passed, double* values) {
  double size = 0, lost = std::numeric_limits<double>::infinity();
  for (std::size_t p = 0; p < sample.size(); ++p) {
    size += sample.weight(p);
    if (sample.weight(p) > 0) lost = std::min(lost, sample.weight(p) * sample.concentration(p));
  }
  std::vector<Step> steps;
  for_each_risk_set(sample, sample.stratum(0), [&](const RiskSet& set) {
    if (set.positions.begin >= passed) return;
    const double per_weight = reciprocal(set.at_risk);
    steps.push_back(
        {set.positions, set.at_risk, set.all_events() * per_weight, set.events * per_weight});
  });
  double incidence = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    step->later = incidence;
    incidence = step->hazard_of_cause + (1 - step->hazard) * incidence;
  }

  double survival = 1;
  Drop so_far;  // For a row that is still at risk.
  for (const Step& step : steps) {
    const double others = step.at_risk - lost;
    const bool is_alone = !(others > 1e-9 * lost);
    const double survival_without = survival - lost * so_far.survival;
    const auto drop_after = [&](bool fails, bool is_case) {
      const auto rise = [&](double hazard, bool is_the_rows) {
        return is_alone ? -hazard / lost : (hazard - is_the_rows) / others;
      };
      return Drop{so_far.survival * (1 - step.hazard) + survival_without * rise(step.hazard, fails),
                  so_far.incidence + so_far.survival * step.hazard_of_cause -
                      survival_without * rise(step.hazard_of_cause, is_case)};
    };
    for (std::size_t p = step.positions.begin; p < step.positions.end; ++p) {
      const Drop drop = drop_after(!is_censored(sample.marks[p]), is_event(sample.marks[p]));
      values[p] = incidence + (size - lost) * (drop.incidence + drop.survival * step.later);
    }
    so_far = drop_after(false, false);
    survival *= 1 - step.hazard;
  }
  std::fill(values + passed, values + sample.size(), incidence + (size - lost) * so_far.incidence);
}

}  // namespace concordant
