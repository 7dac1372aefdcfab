#include "inference/distributions.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace concordant {
namespace {

struct Tails {
  double below, above;
};

Tails normal_tails(double z) {
  return {std::erfc(-z / std::numbers::sqrt2) / 2, std::erfc(z / std::numbers::sqrt2) / 2};
}

// x^shape e^-x / Gamma(shape + 1), for shapes up to 150. Unlike lgamma, tgamma is thread-safe.
double gamma_term(double shape, double x) {
  return std::exp(shape * std::log(x) - x - std::log(std::tgamma(shape + 1)));
}

// Temme's expansion (DLMF 8.12.3), whose first term is within 1e-5 for such shapes.
Tails nearly_normal_tails(double shape, double x) {
  const double excess = x / shape - 1;
  const double eta = std::copysign(std::sqrt(std::abs(2 * (excess - std::log1p(excess)))), excess);
  const double z = eta * std::sqrt(shape);
  const double first = std::abs(excess) < 1e-3 ? eta / 12 - 1.0 / 3 : 1 / excess - 1 / eta;
  const double shift = first * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi * shape);
  const Tails normal = normal_tails(z);
  return {normal.below - shift, normal.above + shift};
}

// By the series below the mean (DLMF 8.7.1), and above it the continued fraction (8.9.2).
Tails gamma_tails(double shape, double x) {
  if (x <= 0) return {0, 1};
  if (shape > 150) return nearly_normal_tails(shape, x);
  if (x < shape + 1) {
    double sum = 1, term = 1;
    for (int k = 1; term > 1e-16 * sum; ++k) sum += term *= x / (shape + k);
    const double below = sum * gamma_term(shape, x);
    return {below, 1 - below};
  }
  double fraction = x + 1 - shape, forward = fraction, backward = 0;
  for (int k = 1; k < 100000; ++k) {
    const double top = k * (shape - k), bottom = x + 2 * k + 1 - shape;
    backward = 1 / (bottom + top * backward);
    forward = bottom + top / forward;
    fraction *= forward * backward;
    if (!(std::abs(forward * backward - 1) > 1e-15)) break;
  }
  const double above = shape * gamma_term(shape, x) / fraction;
  return {1 - above, above};
}

// The skewness is positive.
Tails skewed_tails(double z, double skewness) {
  if (skewness < 1e-6) return normal_tails(z);
  const double root_of_shape = 2 / skewness;
  return gamma_tails(root_of_shape * root_of_shape, root_of_shape * (root_of_shape + z));
}

// A Poisson mixture of central ones; or where that is long, the gamma with the same three moments.
double noncentral_below(double statistic, double freedom, double noncentral) {
  if (noncentral > 200) {
    const double spread = std::sqrt(2 * freedom + 4 * noncentral);
    const double skewness = 8 * (freedom + 3 * noncentral) / (spread * spread * spread);
    return skewed_tails((statistic - freedom - noncentral) / spread, skewness).below;
  }
  double below = 0, poisson = std::exp(-noncentral / 2);
  for (int k = 0; k < noncentral || poisson > 1e-12; poisson *= noncentral / 2 / ++k) {
    below += poisson * gamma_tails(freedom / 2 + k, statistic / 2).below;
  }
  return below;
}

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

double skewed_two_tails(double z, double skewness) {
  if (std::isnan(z + skewness)) return z + skewness;
  return skewed_tails(-std::abs(z), std::abs(skewness)).below +
         skewed_tails(std::abs(z), std::abs(skewness)).above;
}

double noncentrality(double statistic, double freedom, double chance_below) {
  if (noncentral_below(statistic, freedom, 0) <= chance_below) return 0;
  // Bisection on the root, which is within a few units of the statistic's.
  double low = 0, high = std::sqrt(statistic) + 10;
  for (int step = 0; step < 100 && high - low > 1e-7; ++step) {
    const double middle = (low + high) / 2;
    (noncentral_below(statistic, freedom, middle * middle) > chance_below ? low : high) = middle;
  }
  return high * high;
}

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
