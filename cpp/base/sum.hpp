// A sum that keeps its rounding error, so that whole numbers stay exact far past 2^53.
#pragma once

namespace concordant {

struct Sum {
  double high = 0;
  double low = 0;

  Sum& operator+=(double term) {
    const double total = high + term;
    const double added = total - high;
    low += (high - (total - added)) + (term - added);
    high = total;
    return *this;
  }
  Sum& operator+=(const Sum& other) {
    *this += other.high;
    low += other.low;
    return *this;
  }
  double value() const { return high + low; }
};

// 0 for 0: an empty risk set or an ended curve weighs only rows that do not count.
inline double reciprocal(double value) { return value > 0 ? 1 / value : 0; }

}  // namespace concordant
