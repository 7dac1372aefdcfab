#include "inference/intervals.hpp"

#include <algorithm>

#include "inference/distributions.hpp"

namespace concordant {
namespace {

// The moderated variance is pooled with kUsualVariance (C (1 - C))^1.5 / events, which counts as
// kPriorEvents events.
constexpr double kUsualVariance = 2.0 / 3;
constexpr double kPriorEvents = 8;
// Among the few whom a model treats, so many cases or controls add to a net benefit's error.
constexpr double kUnseenRows = 2;
constexpr double kRounding = 1e-12;

double square(double x) { return x * x; }
double units(EffectiveSize size) { return std::min(size.events, size.clusters); }

// K / (K - 1) for K clusters, whose variance is taken about their own mean.
double inflation(EffectiveSize size) {
  return 1 / std::max(1 - 1 / std::max(size.clusters, 1.0), kRounding);
}

// Few events seldom include one that the model ranks badly, and then their own variance is too
// small. A single event says nothing, so the prior's freedom sets in between one and two.
AdjustedError moderated(const Estimate& record, double variance) {
  const double events = std::max(record.size.events, 1.0);
  const double share = std::clamp(record.estimate, 0.0, 1.0), bernoulli = share * (1 - share);
  const double usual = kUsualVariance * bernoulli * std::sqrt(bernoulli) / events;
  const double pooled =
      (variance + kPriorEvents * usual / events) / (1 + (kPriorEvents - 1) / events);
  const double freedom = events - 1 + kPriorEvents * std::min(events - 1, 1.0);
  // A sample that happens to lack the rare rows of great weight shows too little variance. Those
  // rows are the most extreme, so they would have moved the estimate towards its nearer end.
  const double lacking = square(record.size.unaccounted * std::min(share, 1 - share));
  return {std::sqrt((pooled + lacking) * inflation(record.size)),
          std::min(freedom, record.size.clusters - 1)};
}

Interval on_log_scale(double ratio, double half) {
  const double factor = half > 0 ? std::exp(half / ratio) : 1;
  return {ratio / factor, ratio * factor};
}

}  // namespace

double wilson_low(double share, double trials, double z) {
  if (std::isinf(trials)) return share;
  const double seen = share * trials;
  if (!(seen > 0)) return 0 * share;
  return (seen + z * z / 2 - z * std::sqrt(seen * (1 - share) + z * z / 4)) / (trials + z * z);
}

Interval wilson(double share, double trials, double z) {
  return {wilson_low(share, trials, z), 1 - wilson_low(1 - share, trials, z)};
}

AdjustedError adjusted_error(const Estimate& record, IntervalRule rule) {
  if (rule == IntervalRule::kNormal) return {record.std_error, kInfinity};
  const double variance = square(record.std_error) * (1 - record.size.counted_twice);
  if (rule == IntervalRule::kRanking) return moderated(record, variance);

  EffectiveSize size = record.size;
  if (rule == IntervalRule::kNetBenefit) size.events = size.rows;
  const double freedom = units(size) - 1;
  const double error = std::sqrt(variance * inflation(size));
  if (rule != IntervalRule::kDifference) return {error, freedom};
  // Events that all favour one model alike show no variance, yet prove no more than a sign test.
  const double of_signs = std::abs(record.estimate) / std::sqrt(std::max(freedom, kRounding));
  return {std::hypot(error == 0 ? of_signs : error, kUnseenRows * size.rise), freedom};
}

double Intervals::student(double freedom) {
  const auto [known, is_new] = limits_.try_emplace(freedom);
  if (is_new) known->second = student_limit(tails_, freedom, normal_);
  return known->second;
}

Interval Intervals::on_logit_scale(const Estimate& record, double half) const {
  const double share = std::clamp(record.estimate, 0.0, 1.0), bernoulli = share * (1 - share);
  if (bernoulli < kRounding || half == 0) {
    const double unseen = wilson(0, units(record.size), normal_).high;
    return {share * (1 - unseen), share + (1 - share) * unseen};
  }
  const double odds_ratio = std::exp(half / bernoulli);
  return {share / (share + (1 - share) * odds_ratio), share / (share + (1 - share) / odds_ratio)};
}

Interval Intervals::of(const Estimate& record, IntervalRule rule) {
  const auto [estimate, std_error, size] = record;
  if (std::isnan(estimate + std_error)) return {kNaN, kNaN};
  const bool is_ratio = rule == IntervalRule::kRatio;
  if (is_ratio && estimate == 0) return {0, size.most * wilson(0, size.rows, normal_).high};
  const auto [error, freedom] = adjusted_error(record, rule);
  const double limit = student(freedom);
  if (std::isinf(limit)) return {-kInfinity, is_ratio ? size.most : kInfinity};

  const double half = limit * error;
  switch (rule) {
    case IntervalRule::kRanking:
    case IntervalRule::kProportion:
      return on_logit_scale(record, half);
    case IntervalRule::kRatio: {
      const auto [low, high] = on_log_scale(estimate, half);
      return {low, std::min(high, std::max(size.most, estimate))};
    }
    case IntervalRule::kSkill: {
      const auto [low, high] = on_log_scale(1 - estimate, half);
      return {1 - high, 1 - low};
    }
    case IntervalRule::kNetBenefit:
      return {estimate - limit * std::hypot(error, kUnseenRows * size.fall),
              estimate + limit * std::hypot(error, kUnseenRows * size.rise)};
    default:
      return {estimate - half, estimate + half};
  }
}

double pvalue_of_ranking(const Estimate& record) {
  if (std::isnan(record.estimate + record.std_error)) return kNaN;
  const double share = record.estimate, bernoulli = share * (1 - share);
  const auto [error, freedom] = adjusted_error(record, IntervalRule::kRanking);
  if (freedom < kLeastFreedom) return 1;
  if (bernoulli < kRounding) return student_two_tails(std::sqrt(units(record.size)), kInfinity);
  return student_two_tails(std::log(share / (1 - share)) * bernoulli / error, freedom);
}

}  // namespace concordant
