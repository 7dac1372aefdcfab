// Tails and quantiles of Student's t, and of the chi-square and its relatives.
#pragma once

namespace concordant {

// The chance of lying further from 0 than z, for a shifted gamma (Pearson's type III) variable with
// mean 0, variance 1 and this skewness.
double skewed_two_tails(double z, double skewness);

// The noncentrality with which a chi-squared variable has this chance of being below `statistic`;
// 0 if even a central one has less.
double noncentrality(double statistic, double freedom, double chance_below);

// With less, the limits are in the hundreds. They are taken as infinite, and all chances as 1.
inline constexpr double kLeastFreedom = 0.5;

// The chance of lying further from 0 than t.
double student_two_tails(double t, double freedom);

// The t at which that chance is `tails`. `normal` is the normal distribution's answer.
double student_limit(double tails, double freedom, double normal);

}  // namespace concordant
