// The confidence interval and the p-value of a cell. docs/methods.md gives the reasons for each
// rule.
#pragma once

#include <unordered_map>

#include "inference/cell.hpp"

namespace concordant {

enum class IntervalRule {
  kNormal,
  kRanking,  // C and the AUC.
  kProportion,
  kMeanLoss,  // The Brier score.
  kUnbounded,
  kObservedOverExpected,
  kSkill,  // One minus a ratio.
  kDifference,
};

struct Interval {
  double low, high;
};

class Intervals {
 public:
  // `tails` is one minus the confidence level, and `normal_limit` the normal quantile for that.
  Intervals(double tails, double normal_limit) : tails_(tails), normal_(normal_limit) {}

  // It is unbounded where there is no freedom, and NaN where the cell is.
  Interval of(const Cell& cell, IntervalRule rule);

 private:
  double limit(double freedom);
  double unseen_share(double trials) const;
  Interval around(const Cell& cell, double half) const;
  Interval on_logit_scale(double share, double variance, double freedom, EffectiveSize size);
  Interval of_mean_loss(const Cell& cell);
  Interval of_unbounded(const Cell& cell);
  Interval of_ratio(const Cell& cell);
  Interval of_difference(const Cell& cell);

  double tails_, normal_;
  std::unordered_map<double, double> limits_;  // By degrees of freedom.
};

// Two-sided, for no difference. For independent rows with `many_events` it is R's normal test, and
// otherwise that of the interval.
double pvalue_of_difference(const Cell& cell, double many_events);

// Against one half: the level at which the interval of kRanking just reaches it.
double pvalue_of_ranking(const Cell& cell);

}  // namespace concordant
