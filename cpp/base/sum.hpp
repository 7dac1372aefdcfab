// A sum that keeps its rounding error, so that whole numbers stay exact far past 2^53.
#pragma once

#include <utility>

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

// Nearly as exact and much cheaper, for many terms of like size: only every few are compensated.
class LongSum {
 public:
  LongSum& operator+=(double term) {
    recent_ += term;
    if (++count_ % 16 == 0) settled_ += std::exchange(recent_, 0.0);
    return *this;
  }
  LongSum& operator+=(const LongSum& other) {
    settled_ += other.settled_;
    settled_ += other.recent_;
    return *this;
  }
  double value() const { return settled_.high + (settled_.low + recent_); }

 private:
  Sum settled_;
  double recent_ = 0;
  unsigned count_ = 0;
};

// 0 for 0: an empty risk set or an ended curve weighs only rows that do not count.
inline double reciprocal(double value) { return value > 0 ? 1 / value : 0; }

}  // namespace concordant
