// Numbers of about 106 bits, as the sum of two doubles.
#pragma once

#include <cmath>
#include <cstdint>

namespace concordant {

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

}  // namespace concordant
