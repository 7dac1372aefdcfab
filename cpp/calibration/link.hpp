// The models of calibration: on the scale of log(-log(1 - risk)), observed = predicted + b'x.
//
// So perfect calibration has b = 0. One coefficient gives the intercept, two the slope less 1, and
// three the curve.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "base/exp_log.hpp"
#include "base/workers.hpp"

namespace concordant {

// The next three functions each replace at most kBatch values. Risks must lie between 0 and 1.
CONCORDANT_INLINE void to_links(double* risks, std::size_t count) {
  double logs[kBatch];
  for (std::size_t i = 0; i < count; ++i) logs[i] = 1 - risks[i];
  take_logs(logs, count);
  for (std::size_t i = 0; i < count; ++i) {
    // The ratio makes up for what that subtraction rounded off.
    const double rounded = 1 - (1 - risks[i]), ratio = -logs[i] / rounded;
    risks[i] *= rounded > 0 ? ratio : 1;
  }
  take_logs(risks, count);
}

CONCORDANT_INLINE void to_hazards(double* links, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) links[i] = links[i] < 100 ? links[i] : 100;
  exponentiate(links, count);
}

CONCORDANT_INLINE void to_risks(double* hazards, std::size_t count) {
  double survival[kBatch];
  for (std::size_t i = 0; i < count; ++i) survival[i] = -hazards[i];
  exponentiate(survival, count);
  for (std::size_t i = 0; i < count; ++i) {
    const double h = hazards[i];
    const double series = h * (1 - h * (1. / 2 - h * (1. / 6 - h * (1. / 24 - h * (1. / 120)))));
    hazards[i] = h < 4e-3 ? series : 1 - survival[i];
  }
}

inline double to_link(double risk) {
  to_links(&risk, 1);
  return risk;
}

inline double from_link(double link) {
  to_hazards(&link, 1);
  to_risks(&link, 1);
  return link;
}

inline constexpr std::size_t kWidest = 3;
using Coefficients = std::array<double, kWidest>;  // Zero past a model's width.
using SquareMatrix = std::array<Coefficients, kWidest>;

CONCORDANT_INLINE double dot(const Coefficients& a, const Coefficients& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// 1, the link less the middle knot, and the term of a restricted cubic spline.
class Basis {
 public:
  Basis(std::size_t width, std::array<double, 3> knots)
      : width_(width), has_slope_(width > 1), knots_(knots) {
    if (width < kWidest) return;
    const auto [a, b, c] = knots;
    const double scale = 1 / ((c - a) * (c - a));
    factors_ = {scale, -scale * (c - a) / (c - b), scale * (b - a) / (c - b)};
  }

  std::size_t width() const { return width_; }
  const std::array<double, 3>& knots() const { return knots_; }

  CONCORDANT_INLINE Coefficients operator()(double link) const {
    Coefficients cubes;
    for (std::size_t k = 0; k < 3; ++k) {
      const double gap = link - knots_[k], past = (gap + std::abs(gap)) / 2;
      cubes[k] = past * past * past;
    }
    return {1, has_slope_ * (link - knots_[1]), dot(factors_, cubes)};
  }

 private:
  std::size_t width_;
  double has_slope_;
  std::array<double, 3> knots_;
  Coefficients factors_{};
};

struct LinkModel {
  Basis basis;
  Coefficients coefficients;

  // From the link of a predicted risk to that of the observed.
  CONCORDANT_INLINE double operator()(double link) const {
    return link + dot(coefficients, basis(link));
  }
};

}  // namespace concordant
