#include "cox/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cox/cholesky.hpp"

namespace concordant {
namespace {

constexpr int kMaxSteps = 100;
constexpr int kMaxHalvings = 60;
constexpr double kSingular = 1e-11;  // A pivot this small, relative to its terms, is rounding.
constexpr double kSettled = 1e-7;    // Newton's next error is about the square of this.
constexpr double kNegligible = 1e-6;

double range(const std::vector<double>& values) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return *most - *least;
}

// The likelihood rises for ever along a direction in which every event tops its risk set.
bool separates(const CoxData& data, const std::vector<double>& direction, double tolerance) {
  const std::vector<double> score = data.predict(direction);
  const double slack = tolerance * range(score);
  double highest = -std::numeric_limits<double>::infinity();
  double lowest_event = -highest;
  for (std::size_t i = score.size(); i-- > 0;) {
    highest = std::max(highest, score[i]);
    if (data.marks[i] & kEvent) lowest_event = std::min(lowest_event, score[i]);
    if (!(data.marks[i] & kNewValue)) continue;
    if (lowest_event < highest - slack) return false;
    lowest_event = std::numeric_limits<double>::infinity();
  }
  return true;
}

// A step without the columns that barely move in it.
struct Drift {
  Drift(const std::vector<double>& step, const std::vector<double>& spreads)
      : direction(step.size()) {
    double largest = 0;
    for (std::size_t a = 0; a < step.size(); ++a) {
      largest = std::max(largest, std::abs(step[a]) * spreads[a]);
    }
    for (std::size_t a = 0; a < step.size(); ++a) {
      if (std::abs(step[a]) * spreads[a] <= kNegligible * largest) continue;
      direction[a] = step[a];
      columns.push_back(a);
    }
  }

  // One column can be tested exactly, so that an outlier is not mistaken for separation.
  bool endless(const CoxData& data) const {
    return separates(data, direction, columns.size() > 1 ? kNegligible : 0);
  }

  std::vector<double> direction;
  std::vector<std::size_t> columns;
};

std::vector<double> column_spreads(const CoxData& data) {
  std::vector<double> spreads(data.columns);
  for (std::size_t i = 0; i < data.marks.size(); ++i) {
    for (std::size_t a = 0; a < data.columns; ++a) {
      spreads[a] = std::max(spreads[a], std::abs(data.row(i)[a]));
    }
  }
  return spreads;
}

Cholesky factorise(const Likelihood& at) {
  std::vector<double> floors = at.magnitude;
  for (double& each : floors) each *= kSingular;
  return {at.information, floors};
}

CoxFit not_identified(const Likelihood& at, std::size_t column) {
  const double variance = at.information[column * (at.gradient.size() + 1)];
  const bool varies = variance > kSingular * at.magnitude[column];
  return {varies ? CoxOutcome::kCollinear : CoxOutcome::kConstant, {column}};
}

// Takes the step, halved until the likelihood does not fall by more than rounding.
void climb(const CoxData& data, std::vector<double> step, std::vector<double>& coefficients,
           Likelihood& at, Workers& workers) {
  for (int halving = 0; halving < kMaxHalvings; ++halving) {
    std::vector<double> tried = coefficients;
    for (std::size_t a = 0; a < tried.size(); ++a) tried[a] += step[a];
    Likelihood there = evaluate(data, tried, workers);
    if (there.log >= at.log - 1e-12 * std::abs(at.log)) {
      coefficients = std::move(tried);
      at = std::move(there);
      return;
    }
    for (double& each : step) each /= 2;
  }
}

}  // namespace

CoxFit fit_cox(const CoxData& data, Workers& workers) {
  std::vector<double> coefficients(data.columns);
  Likelihood at = evaluate(data, coefficients, workers);
  Cholesky factor = factorise(at);
  if (!factor.complete()) return not_identified(at, factor.rank());

  const std::vector<double> spreads = column_spreads(data);
  std::vector<std::size_t> moving;
  for (int count = 0; count < kMaxSteps; ++count) {
    const std::vector<double> step = factor.solve(at.gradient);
    const bool settled =
        range(data.predict(step)) < kSettled * (1 + range(data.predict(coefficients)));
    const Drift drift(step, spreads);
    moving = drift.columns;
    if (!settled && drift.endless(data)) break;

    climb(data, step, coefficients, at, workers);
    factor = factorise(at);
    if (!factor.complete()) break;
    if (settled) return {CoxOutcome::kConverged, {}, coefficients, factor.inverse(), at.log};
  }
  return {CoxOutcome::kNoMaximum, moving};
}

}  // namespace concordant
