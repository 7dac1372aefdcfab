// Sums that keep their rounding error, so that whole numbers stay exact far past 2^53.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace concordant {

// Numbers of about 106 bits, as the sum of two doubles.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  static DoubleDouble sum(double a, double b) {
    const double total = a + b, added = total - a;
    return {total, (a - (total - added)) + (b - added)};
  }
  static DoubleDouble of(double number) { return {number}; }
  static DoubleDouble of(std::int64_t whole) {
    return sum(static_cast<double>(whole >> 32) * 0x1p32, static_cast<double>(whole & 0xffffffff));
  }

  explicit operator double() const { return high; }
  explicit operator std::int64_t() const {  // Of a whole number.
    return static_cast<std::int64_t>(high) + static_cast<std::int64_t>(low);
  }

  DoubleDouble operator+(DoubleDouble other) const {
    const DoubleDouble highs = sum(high, other.high);
    return sum(highs.high, highs.low + (low + other.low));
  }
  DoubleDouble& operator+=(DoubleDouble other) { return *this = *this + other; }
  DoubleDouble operator-() const { return {-high, -low}; }
  DoubleDouble operator-(DoubleDouble other) const { return *this + -other; }
  DoubleDouble operator*(DoubleDouble other) const {
    const double product = high * other.high;
    return sum(product,
               std::fma(high, other.high, -product) + (high * other.low + low * other.high));
  }
  DoubleDouble operator/(DoubleDouble other) const {
    const DoubleDouble rough{high / other.high};
    return sum(rough.high, (*this - rough * other).high / other.high);
  }
};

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
