#include "cox/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/matrix.hpp"
#include "cox/baseline.hpp"

namespace concordant {
namespace {

constexpr int kMaxSteps = 100;
constexpr int kMaxHalvings = 60;
constexpr double kCancelled = 1e-11;  // A variance this small, relative to its terms, is rounding.
constexpr double kExplained = 1e-6;   // A pivot this small, relative to its variance, is imprecise.
constexpr double kSettled = 1e-7;     // Newton's next error is about the square of this.
constexpr double kNegligible = 1e-6;

using Vector = std::vector<double>;

// The likelihood rises for ever along a direction in which every failure tops its risk set. Entries
// are ignored, so with them some such directions are found only when the information has vanished.
bool separates(const CoxData& data, const Vector& direction) {
  const Vector score = data.predict(direction);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (std::size_t s = 0; s < data.sample.strata(); ++s) {
    double highest = -kInfinity, highest_leaving = -kInfinity, lowest_failing = kInfinity;
    const auto [begin, end] = data.sample.stratum(s);
    for (std::size_t p = end; p-- > begin;) {
      if (data.sample.weight(p) > 0 && !is_entry(data.sample.marks[p])) {
        double& top = data.leaves_first(p) ? highest_leaving : highest;
        top = std::max(top, score[p]);
        if (data.fails(p)) lowest_failing = std::min(lowest_failing, score[p]);
      }
      if (!(data.sample.marks[p] & kNewValue)) continue;
      if (lowest_failing < highest) return false;
      lowest_failing = kInfinity;
      highest = std::max(highest, highest_leaving);
    }
  }
  return true;
}

class Newton {
 public:
  Newton(const CoxData& data, std::span<const double> noise, Workers& workers)
      : data_(data),
        noise_(noise),
        workers_(workers),
        columns_(data.columns),
        coefficients_(columns_),
        basis_(columns_ * columns_),
        spreads_(columns_),
        predictor_(data.sample.size()),
        at_(evaluate(data, predictor_, workers)) {
    for (std::size_t a = 0; a < columns_; ++a) basis_[a * columns_ + a] = 1;
    for (std::size_t p = 0; p < data.sample.size(); ++p) {
      for (std::size_t a = 0; a < columns_; ++a) {
        spreads_[a] = std::max(spreads_[a], std::abs(data.row(p)[a]));
      }
    }
  }

  CoxFit fit(bool sandwich) {
    std::optional<Cholesky> factor = factorise();
    if (!factor) {
      const bool mixed = std::find(mixed_.begin(), mixed_.end(), vanished_) != mixed_.end();
      return {mixed ? CoxOutcome::kCollinear : CoxOutcome::kConstant, {vanished_}};
    }
    std::vector<std::size_t> moving;
    for (int count = 0; factor && count < kMaxSteps; ++count) {
      const Vector step = factor->solve(at_.gradient);
      const bool settled = is_settled(step);
      Vector direction = in_given_columns(step);
      moving = keep_moving_columns(direction);
      if (!settled && separates(data_, mixed_.empty() ? direction : step)) break;
      climb(step);
      factor = factorise();
      if (factor && settled) return finish(*factor, sandwich);
    }
    return {CoxOutcome::kNoMaximum, moving};
  }

 private:
  // Nothing if a column has no variance of its own among those at risk.
  std::optional<Cholesky> factorise() {
    for (std::size_t attempt = 0; attempt <= 4 * columns_; ++attempt) {
      Vector floors(columns_);
      for (std::size_t a = 0; a < columns_; ++a) {
        floors[a] = std::max(rounding(a), kExplained * variance(a));
      }
      Cholesky factor(at_.information, floors, workers_);
      if (factor.complete()) return factor;
      vanished_ = factor.rank();
      if (!(variance(vanished_) > rounding(vanished_))) break;
      take_out(vanished_, factor.explain_stop());
    }
    return {};
  }

  double variance(std::size_t a) const { return at_.information[a * (columns_ + 1)]; }

  double rounding(std::size_t a) const {
    double noise = 0;
    for (std::size_t b = 0; b <= a; ++b) noise += std::abs(basis_[b * columns_ + a]) * noise_[b];
    return std::max(kCancelled * at_.magnitude[a], at_.failing_weight * noise * noise);
  }

  // Leaves of a column what the earlier ones do not explain. Subtracting in the data keeps twice
  // the digits that subtracting in the information would.
  void take_out(std::size_t column, const Vector& explained) {
    const auto subtract = [&](double* row) {
      row[column] -= std::inner_product(explained.begin(), explained.end(), row, 0.0);
    };
    for (std::size_t p = 0; p < data_.sample.size(); ++p) subtract(data_.row(p));
    for (std::size_t b = 0; b < columns_; ++b) subtract(&basis_[b * columns_]);
    for (std::size_t b = 0; b < column; ++b)
      coefficients_[b] += explained[b] * coefficients_[column];
    mixed_.push_back(column);
    predictor_ = data_.predict(coefficients_);
    at_ = evaluate(data_, predictor_, workers_);
  }

  Vector in_given_columns(const Vector& coefficients) const {
    Vector given(columns_);
    for (std::size_t b = 0; b < columns_; ++b) {
      given[b] =
          std::inner_product(coefficients.begin(), coefficients.end(), &basis_[b * columns_], 0.0);
    }
    return given;
  }

  // Row by row, so that an outlier's huge predictor excuses no other row.
  bool is_settled(const Vector& step) const {
    for (std::size_t p = 0; p < predictor_.size(); ++p) {
      const double change = std::inner_product(step.begin(), step.end(), data_.row(p), 0.0);
      if (!(std::abs(change) < kSettled * (1 + std::abs(predictor_[p])))) return false;
    }
    return true;
  }

  // Zeroes the columns that barely move in a step, and lists the others.
  std::vector<std::size_t> keep_moving_columns(Vector& step) const {
    double largest = 0;
    for (std::size_t a = 0; a < columns_; ++a) {
      largest = std::max(largest, std::abs(step[a]) * spreads_[a]);
    }
    std::vector<std::size_t> moving;
    for (std::size_t a = 0; a < columns_; ++a) {
      if (std::abs(step[a]) * spreads_[a] > kNegligible * largest) {
        moving.push_back(a);
      } else {
        step[a] = 0;
      }
    }
    return moving;
  }

  // Takes the step, halved until the likelihood does not fall by more than rounding.
  void climb(Vector step) {
    for (int halving = 0; halving < kMaxHalvings; ++halving) {
      Vector tried = coefficients_;
      for (std::size_t a = 0; a < columns_; ++a) tried[a] += step[a];
      Vector predictor = data_.predict(tried);
      Likelihood there = evaluate(data_, predictor, workers_);
      if (there.log >= at_.log - 1e-12 * (std::abs(at_.log) + at_.failing_weight)) {
        coefficients_ = std::move(tried);
        predictor_ = std::move(predictor);
        at_ = std::move(there);
        return;
      }
      for (double& each : step) each /= 2;
    }
  }

  CoxFit finish(Cholesky& factor, bool sandwich) {
    CoxFit fit{.coefficients = in_given_columns(coefficients_),
               .covariance = factor.inverse(workers_),
               .log_likelihood = at_.log,
               .failing_weight = at_.failing_weight};
    evaluate(data_, predictor_, workers_, &fit.steps, sandwich);
    Vector basis = basis_;
    std::size_t size = columns_;
    if (sandwich) {
      fit.covariance = sandwich_covariance(data_, predictor_, fit.steps, fit.covariance, workers_);
      ++size;
      basis.assign(size * size, 0);
      basis.back() = 1;
      for (std::size_t a = 0; a < columns_; ++a) {
        std::copy_n(&basis_[a * columns_], columns_, &basis[a * size]);
      }
    }
    if (!mixed_.empty()) fit.covariance = congruent(basis, fit.covariance, size, workers_);
    fit.predictor = std::move(predictor_);
    return fit;
  }

  const CoxData& data_;
  std::span<const double> noise_;
  Workers& workers_;
  std::size_t columns_;
  Vector coefficients_;
  Vector basis_;  // Column a of the data is the given columns times column a of this.
  Vector spreads_;
  Vector predictor_;
  Likelihood at_;
  std::vector<std::size_t> mixed_;  // The columns that take_out has changed.
  std::size_t vanished_ = 0;
};

}  // namespace

CoxFit fit_cox(const CoxData& data, std::span<const double> noise, bool sandwich,
               Workers& workers) {
  return Newton(data, noise, workers).fit(sandwich);
}

CoxFit hold_coefficients(const CoxData& data, std::vector<double> coefficients, Workers& workers) {
  CoxFit fit{.coefficients = std::move(coefficients)};
  fit.predictor = data.predict(fit.coefficients);
  const Likelihood at = evaluate(data, fit.predictor, workers, &fit.steps);
  fit.log_likelihood = at.log;
  fit.failing_weight = at.failing_weight;
  return fit;
}

}  // namespace concordant
