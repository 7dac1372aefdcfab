#include "calibration/risk_regression.hpp"

#include <array>
#include <cmath>
#include <stdexcept>

#include "base/buffer.hpp"
#include "base/matrix.hpp"
#include "inference/residuals.hpp"

namespace concordant {
namespace {

constexpr std::size_t kWidest = 3;
constexpr int kMaxSteps = 300;
constexpr int kMaxHalvings = 40;
constexpr double kSettled = 1e-9;
constexpr double kExplained = 1e-10;  // A pivot this small, relative to its variance, is rounding.

using Vector = std::vector<double>;

struct Squares {
  double sum = 0;
  std::array<double, kWidest> gradient{};
  std::array<double, kWidest * kWidest> information{};

  Squares& operator+=(const Squares& other) {
    sum += other.sum;
    for (std::size_t i = 0; i < gradient.size(); ++i) gradient[i] += other.gradient[i];
    for (std::size_t i = 0; i < information.size(); ++i) information[i] += other.information[i];
    return *this;
  }
};

class GaussNewton {
 public:
  GaussNewton(const SortedSample& sample, const double* values,
              std::span<const double* const> covariates, Workers& workers)
      : sample_(sample),
        values_(values),
        width_(covariates.size() + 1),
        rows_(sample.size() * width_),
        workers_(workers) {
    if (width_ > kWidest) throw std::invalid_argument("too many covariates");
    for (std::size_t a = 0; a < covariates.size(); ++a) {
      gather(covariates[a], sample.order, [&](std::size_t p, double x) { row(p)[a] = x; });
    }
    for (std::size_t p = 0; p < sample.size(); ++p) row(p)[width_ - 1] = 1;
  }

  std::optional<RiskRegression> fit() const {
    Vector coefficients(width_);
    coefficients.back() = starting_intercept();
    Squares at = evaluate(coefficients);
    for (int count = 0; count < kMaxSteps; ++count) {
      Vector floors(width_);
      for (std::size_t a = 0; a < width_; ++a) {
        floors[a] = kExplained * at.information[a * (width_ + 1)];
      }
      Cholesky factor({at.information.begin(), at.information.end()}, floors, workers_);
      if (!factor.complete()) break;
      Vector step = factor.solve({at.gradient.begin(), at.gradient.begin() + width_});
      if (std::all_of(step.begin(), step.end(), [](double x) { return std::abs(x) < kSettled; })) {
        const Vector inverse = factor.inverse(workers_);
        return {{coefficients, congruent(inverse, products(coefficients), width_, workers_)}};
      }
      if (!descend(step, coefficients, at)) break;
    }
    return {};
  }

 private:
  struct Fitted {
    double residual;
    double slope;  // Of the fitted risk against the linear predictor.
  };

  double* row(std::size_t position) const { return rows_.data() + position * width_; }

  Fitted fitted(std::size_t p, const Vector& coefficients) const {
    const double link = std::inner_product(coefficients.begin(), coefficients.end(), row(p), 0.0);
    const double hazard = std::exp(std::min(link, 10.0));
    const double survival = std::exp(-hazard);
    return {values_[p] - 1 + survival, hazard * survival};
  }

  double starting_intercept() const {
    double sum = 0, size = 0;
    for (std::size_t p = 0; p < sample_.size(); ++p) {
      sum += sample_.weight(p) * values_[p];
      size += sample_.weight(p);
    }
    return std::log(-std::log1p(-std::clamp(sum / size, 1e-9, 1 - 1e-9)));
  }

  Squares evaluate(const Vector& coefficients) const {
    return sum_over_chunks<Squares>({0, sample_.size()}, workers_, [&](Range chunk) {
      Squares squares;
      for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
        const auto [residual, slope] = fitted(p, coefficients);
        squares.sum += sample_.weight(p) * residual * residual;
        for (std::size_t a = 0; a < width_; ++a) {
          const double change = sample_.weight(p) * slope * row(p)[a];
          squares.gradient[a] += change * residual;
          for (std::size_t b = 0; b <= a; ++b) {
            squares.information[a * width_ + b] += change * slope * row(p)[b];
          }
        }
      }
      return squares;
    });
  }

  // Takes the step, halved while the squares grow by more than rounding or it overshoots by much.
  bool descend(Vector step, Vector& coefficients, Squares& at) const {
    const auto along_step = [&](const Squares& squares) {
      return std::inner_product(step.begin(), step.end(), squares.gradient.begin(), 0.0);
    };
    for (int halving = 0; halving < kMaxHalvings; ++halving) {
      Vector tried = coefficients;
      for (std::size_t a = 0; a < width_; ++a) tried[a] += step[a];
      const Squares there = evaluate(tried);
      if (there.sum <= at.sum * (1 + 1e-12) && along_step(there) > -along_step(at) / 2) {
        coefficients = tried;
        at = there;
        return true;
      }
      for (double& each : step) each /= 2;
    }
    return false;
  }

  Vector products(const Vector& coefficients) const {
    ResidualProducts products(sample_, width_);
    std::array<double, kWidest> score;
    for (std::size_t p = 0; p < sample_.size(); ++p) {
      const auto [residual, slope] = fitted(p, coefficients);
      for (std::size_t a = 0; a < width_; ++a) {
        score[a] = sample_.weight(p) * residual * slope * row(p)[a];
      }
      products.add(p, score.data());
    }
    return products.finish(workers_);
  }

  const SortedSample& sample_;
  const double* values_;
  std::size_t width_;
  Buffer<double> rows_;
  Workers& workers_;
};

}  // namespace

std::optional<RiskRegression> fit_risk_regression(const SortedSample& sample, const double* values,
                                                  std::span<const double* const> covariates,
                                                  Workers& workers) {
  return GaussNewton(sample, values, covariates, workers).fit();
}

}  // namespace concordant
