// Student's t distribution, for any degrees of freedom, infinity included.
#pragma once

namespace concordant {

// With less, the limits are in the hundreds. They are taken as infinite, and all chances as 1.
inline constexpr double kLeastFreedom = 0.5;

// The chance of lying further from 0 than t.
double student_two_tails(double t, double freedom);

// The t at which that chance is `tails`. `normal` is the normal distribution's answer.
double student_limit(double tails, double freedom, double normal);

}  // namespace concordant
