#include "inference/student.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace concordant {
namespace {

// log(Gamma(a + 1/2) / Gamma(a)). For large a the two logarithms would cancel.
double log_gamma_ratio(double a) {
  if (a < 100) return std::log(std::tgamma(a + 0.5) / std::tgamma(a));
  return std::log(a) / 2 - 1 / (8 * a) + 1 / (192 * a * a * a) - 1 / (640 * std::pow(a, 5));
}

// t times the density at t.
double scaled_density(double t, double freedom) {
  const double log_kernel = -(freedom + 1) / 2 * std::log1p(t * t / freedom);
  return t * std::exp(log_gamma_ratio(freedom / 2) + log_kernel) /
         std::sqrt(std::numbers::pi * freedom);
}

// The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method.
double beta_fraction(double x, double a, double b) {
  double value = 1, forward = 1, backward = 0;
  for (int term = 1; term < 100000; ++term) {
    const double m = term / 2;
    const double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    const double coefficient = x * top / ((a + term - 1) * (a + term));
    backward = 1 / (1 + coefficient * backward);
    forward = 1 + coefficient / forward;
    value *= forward * backward;
    if (std::abs(forward * backward - 1) < 1e-15) break;
  }
  return 1 / value;
}

}  // namespace

double student_two_tails(double t, double freedom) {
  if (freedom < kLeastFreedom && !std::isnan(t)) return 1;
  t = std::abs(t);
  if (std::isinf(freedom) || !std::isfinite(t * t)) return std::erfc(t / std::numbers::sqrt2);
  const double a = freedom / 2;
  const double x = freedom / (freedom + t * t);
  const double front = scaled_density(t, freedom);
  if (x < (a + 1) / (a + 2.5)) return front / a * beta_fraction(x, a, 0.5);
  return 1 - 2 * front * beta_fraction(t * t / (freedom + t * t), 0.5, a);
}

double student_limit(double tails, double freedom, double normal) {
  if (!(freedom >= kLeastFreedom)) return std::numeric_limits<double>::infinity();
  if (std::isinf(freedom) || !(normal > 0)) return normal;
  // Newton's method on logarithms, in which the tail is concave. It starts from the first term of
  // Fisher's expansion.
  double t = normal * (1 + (normal * normal + 1) / (4 * freedom));
  for (int step = 0; step < 100; ++step) {
    const double beyond = student_two_tails(t, freedom);
    const double change = std::log(beyond / tails) * beyond / (2 * scaled_density(t, freedom));
    t *= std::exp(change);
    if (!(std::abs(change) > 1e-9)) break;
  }
  return t;
}

}  // namespace concordant
