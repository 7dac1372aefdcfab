// The gamma distribution's relatives.
#pragma once

namespace concordant {

// The chance of lying further from 0 than z, for a shifted gamma (Pearson's type III) variable with
// mean 0, variance 1 and this skewness.
double skewed_two_tails(double z, double skewness);

// The noncentrality with which a chi-squared variable has this chance of being below `statistic`;
// 0 if even a central one has less.
double noncentrality(double statistic, double freedom, double chance_below);

}  // namespace concordant
