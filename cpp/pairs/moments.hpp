// Exact sums of squares and products of the rows' pair counts: all that the variance needs.
#pragma once

#include <cstdint>

#include "base/double_double.hpp"

namespace concordant {

// The sum is high * 2^32 + low. With terms below 2^62 and under 2^31 rows, neither overflows.
struct WideSum {
  std::int64_t high = 0;
  std::int64_t low = 0;

  void add(std::int64_t term, std::int64_t times) {
    high += (term >> 32) * times;
    low += (term & 0xffffffff) * times;
  }
  DoubleDouble value() const {
    return DoubleDouble::of(high) * DoubleDouble{0x1p32} + DoubleDouble::of(low);
  }
  WideSum& operator+=(const WideSum& other) {
    high += other.high;
    low += other.low;
    return *this;
  }
};

template <class Number>
struct Moments {
  Number net_squared{};
  Number net_by_comparable{};
  Number comparable_squared{};

  Moments& operator+=(const Moments& other) {
    net_squared += other.net_squared;
    net_by_comparable += other.net_by_comparable;
    comparable_squared += other.comparable_squared;
    return *this;
  }
};

struct WholeMoments : Moments<WideSum> {
  void add(std::int64_t net, std::int64_t comparable, std::int64_t rows = 1) {
    net_squared.add(net * net, rows);
    net_by_comparable.add(net * comparable, rows);
    comparable_squared.add(comparable * comparable, rows);
  }
  Moments<DoubleDouble> value() const {
    return {net_squared.value(), net_by_comparable.value(), comparable_squared.value()};
  }
};

}  // namespace concordant
