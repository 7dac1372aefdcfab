// The default confidence interval of an estimate. docs/methods.md has each rule's formula.
#pragma once

#include <unordered_map>

#include "inference/estimate.hpp"

namespace concordant {

enum class IntervalRule {
  kNormal,      // R's: no adjustment, on the plain scale.
  kRanking,     // C and the AUC: the moderated variance, on the logit scale.
  kProportion,  // On the logit scale.
  kRatio,       // On the log scale.
  kSkill,       // One minus a ratio.
  kUnbounded,   // On the plain scale.
  kNetBenefit,
  kDifference,
};

struct Interval {
  double low, high;
};

// The standard error that an interval takes, on the estimate's own scale, and the degrees of
// freedom of its Student's t.
struct AdjustedError {
  double error, freedom;
};

AdjustedError adjusted_error(const Estimate& record, IntervalRule rule);

class Intervals {
 public:
  // `tails` is one minus the confidence level, and `normal_limit` the normal quantile for that.
  Intervals(double tails, double normal_limit) : tails_(tails), normal_(normal_limit) {}

  // The interval is unbounded where there is no freedom, and NaN where the estimate is.
  Interval of(const Estimate& record, IntervalRule rule);

  double tails() const { return tails_; }
  double normal() const { return normal_; }

 private:
  double student(double freedom);
  Interval on_logit_scale(const Estimate& record, double half) const;

  double tails_, normal_;
  std::unordered_map<double, double> limits_;  // By degrees of freedom, which many estimates share.
};

// Wilson's interval for a share of so many effective trials, and its lower end alone.
Interval wilson(double share, double trials, double normal_limit);
double wilson_low(double share, double trials, double normal_limit);

// Against one half: the level at which the interval of kRanking just reaches it.
double pvalue_of_ranking(const Estimate& record);

}  // namespace concordant
