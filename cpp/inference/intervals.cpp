#include "inference/intervals.hpp"

#include <algorithm>

#include "inference/student.hpp"

namespace concordant {
namespace {

// A ranking statistic's variance is pooled with the usual one, which counts as this many events.
constexpr double kPriorEvents = 8;
constexpr double kUnseenLoss = 0.25;
constexpr double kLeastFreedom = 0.5;
constexpr double kRounding = 1e-12;
constexpr Interval kWholeLine{-kInfinity, kInfinity};

double square(double x) { return x * x; }
double units(EffectiveSize size) { return std::min(size.events, size.clusters); }

// K / (K - 1) for K clusters, whose variance is taken about their own mean.
double inflation(EffectiveSize size) {
  return 1 / std::max(1 - 1 / std::max(size.clusters, 1.0), kRounding);
}

struct Variance {
  double value, freedom;
};

// Few events seldom include one that the model ranks badly, and then their own variance is too
// small; pooling it with the usual one makes up for that.
Variance variance_of_ranking(double share, const Cell& cell) {
  const double events = std::max(cell.size.events, 1.0);
  const double bernoulli = share * (1 - share);
  const double usual = 2.0 / 3 * bernoulli * std::sqrt(bernoulli) / events;
  const double own = square(cell.std_error) * (1 - cell.size.counted_twice);
  const double pooled = (own + kPriorEvents * usual / events) / (1 + (kPriorEvents - 1) / events);
  // The usual variance is that of independent rows, so it must not pull that of clusters down.
  return {std::isinf(cell.size.clusters) ? pooled : std::max(pooled, own),
          events < 1.5 ? 0 : events - 1 + kPriorEvents};
}

// If all events favour one model alike they show no variance, yet prove no more than a sign test of
// as many events would.
double error_of_difference(const Cell& cell) {
  const double error =
      cell.std_error * std::sqrt(inflation(cell.size) * (1 - cell.size.counted_twice));
  if (!std::isinf(cell.size.clusters) && error > 0) return error;
  return std::max(error,
                  std::abs(cell.estimate) / std::sqrt(std::max(units(cell.size) - 1, kRounding)));
}

}  // namespace

// Few values are distinct, once rounded, among many cells.
double Intervals::limit(double freedom) {
  const double rounded =
      freedom < 100 ? std::nearbyint(10 * freedom) / 10 : std::nearbyint(freedom);
  if (!(rounded >= kLeastFreedom)) return kInfinity;
  const auto [known, is_new] = limits_.try_emplace(rounded);
  if (is_new) known->second = student_limit(tails_, rounded, normal_);
  return known->second;
}

// Wilson's bound on the share of trials that are unlike all those seen.
double Intervals::unseen_share(double trials) const {
  return square(normal_) / (trials + square(normal_));
}

// If no row of some kind is seen, Wilson's bound allows for z squared of them.
Interval Intervals::around(const Cell& cell, double half) const {
  const auto reach = [&](double step) {
    return step > 0 ? std::hypot(half, square(normal_) * step) : half;
  };
  return {cell.estimate - reach(cell.size.fall), cell.estimate + reach(cell.size.rise)};
}

Interval Intervals::on_logit_scale(double share, double variance, double freedom,
                                   EffectiveSize size) {
  const double t = limit(std::min(freedom, size.clusters - 1));
  if (std::isinf(t)) return kWholeLine;
  // A sample that happens to lack the rare rows of great weight shows too little variance. Those
  // rows are the most extreme, so they would have moved the estimate towards its nearer end.
  variance += square(size.unaccounted * std::min(share, 1 - share));
  const double bernoulli = share * (1 - share);
  if (bernoulli < kRounding || variance == 0) {
    const double unseen = unseen_share(units(size));
    return {share * (1 - unseen), share + (1 - share) * unseen};
  }
  const double odds_ratio = std::exp(t * std::sqrt(variance * inflation(size)) / bernoulli);
  return {share / (share + (1 - share) * odds_ratio), share / (share + (1 - share) / odds_ratio)};
}

// However few events were seen, a few more might have been; and a few controls that stand for many
// seldom include one with a large loss.
Interval Intervals::of_mean_loss(const Cell& cell) {
  const double share = std::clamp(cell.estimate, 0.0, 1.0);
  const double variance = square(cell.std_error) + square(kUnseenLoss * cell.size.heaviest);
  EffectiveSize by_rows = cell.size;
  by_rows.events = cell.size.rows;
  const auto [low, high] =
      on_logit_scale(share, variance, cell.size.events - 1 + kPriorEvents, by_rows);
  return {low, std::max(high, share + (1 - share) * unseen_share(cell.size.rows))};
}

Interval Intervals::of_unbounded(const Cell& cell) {
  const double t = limit(units(cell.size) - 1);
  if (std::isinf(t)) return kWholeLine;
  return around(cell, t * cell.std_error * std::sqrt(inflation(cell.size)));
}

Interval Intervals::of_ratio(const Cell& cell) {
  const double relative = cell.std_error == 0 ? 0 : cell.std_error / cell.estimate;
  const auto [low, high] = of_unbounded({0, relative, cell.size});
  return {cell.estimate * std::exp(low), std::isinf(high) ? high : cell.estimate * std::exp(high)};
}

Interval Intervals::of_difference(const Cell& cell) {
  const double t = limit(units(cell.size) - 1);
  if (std::isinf(t)) return kWholeLine;
  const double error = error_of_difference(cell);
  const bool shows_nothing = error == 0 && cell.size.rise == 0;
  return around(cell, shows_nothing ? unseen_share(units(cell.size)) : t * error);
}

Interval Intervals::of(const Cell& cell, IntervalRule rule) {
  const auto [estimate, error, size] = cell;
  if (std::isnan(estimate + error)) return {kNaN, kNaN};
  const double share = std::clamp(estimate, 0.0, 1.0);
  switch (rule) {
    case IntervalRule::kNormal:
      break;
    case IntervalRule::kRanking: {
      const Variance variance = variance_of_ranking(share, cell);
      return on_logit_scale(share, variance.value, variance.freedom, size);
    }
    case IntervalRule::kProportion:
      return on_logit_scale(share, square(error), size.events - 1, size);
    case IntervalRule::kMeanLoss:
      return of_mean_loss(cell);
    case IntervalRule::kUnbounded:
      return of_unbounded(cell);
    case IntervalRule::kObservedOverExpected:
      if (estimate == 0 && size.rise > 0) return {0, square(normal_) * size.rise};
      // Where few are left, part of what one of them stands for may have been missed as events.
      return of_ratio({estimate, std::hypot(error, estimate * size.heaviest / 4), size});
    case IntervalRule::kSkill: {
      const auto [low, high] = of_ratio({1 - estimate, error, size});
      return {1 - high, 1 - low};
    }
    case IntervalRule::kDifference:
      return of_difference(cell);
  }
  return {estimate - normal_ * error, estimate + normal_ * error};
}

double pvalue_of_difference(const Cell& cell, double many_events) {
  if (std::isnan(cell.estimate + cell.std_error)) return kNaN;
  const double freedom = units(cell.size) - 1;
  if (cell.estimate == 0 || freedom < kLeastFreedom) return 1;
  const bool is_normal =
      std::isinf(cell.size.clusters) && std::nearbyint(cell.size.events) >= many_events;
  // The z at which `around` just reaches 0.
  const double variance = square(error_of_difference(cell));
  const double with_unseen =
      (variance + std::hypot(variance, 2 * cell.estimate * cell.size.rise)) / 2;
  return student_two_tails(cell.estimate / std::sqrt(with_unseen), is_normal ? kInfinity : freedom);
}

double pvalue_of_ranking(const Cell& cell) {
  if (std::isnan(cell.estimate + cell.std_error)) return kNaN;
  const double share = cell.estimate, bernoulli = share * (1 - share);
  const Variance variance = variance_of_ranking(share, cell);
  const double freedom = std::min(variance.freedom, cell.size.clusters - 1);
  if (freedom < kLeastFreedom) return 1;
  if (bernoulli < kRounding) return student_two_tails(std::sqrt(units(cell.size)), kInfinity);
  const double error = std::sqrt(variance.value * inflation(cell.size)) / bernoulli;
  return student_two_tails(std::log(share / (1 - share)) / error, freedom);
}

}  // namespace concordant
