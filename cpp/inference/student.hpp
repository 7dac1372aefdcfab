// Student's t distribution, for any positive degrees of freedom, infinity included.
#pragma once

namespace concordant {

// The chance of lying further from 0 than t.
double student_two_tails(double t, double freedom);

// The t at which that chance is `tails`. `normal` is the normal distribution's answer.
double student_limit(double tails, double freedom, double normal);

}  // namespace concordant
