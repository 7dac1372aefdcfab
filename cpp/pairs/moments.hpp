// Exact sums of squares and products of the rows' pair counts: all that the variance needs.
#pragma once

#include <cstdint>

#include "base/double_double.hpp"

namespace concordant {

// The sum is high * 2^32 + low. With terms below 2^62 and under 2^31 rows, neither overflows.
struct WideSum {
  std::int64_t high = 0;
  std::int64_t low = 0;

  void add(std::int64_t term) {
    high += term >> 32;
    low += term & 0xffffffff;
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

  void add(Number net, Number comparable) {
    *this += {net * net, net * comparable, comparable * comparable};
  }
  Moments value() const { return *this; }
  Moments& operator+=(const Moments& other) {
    net_squared += other.net_squared;
    net_by_comparable += other.net_by_comparable;
    comparable_squared += other.comparable_squared;
    return *this;
  }
};

struct WholeMoments : Moments<WideSum> {
  void add(std::int64_t net, std::int64_t comparable) {
    net_squared.add(net * net);
    net_by_comparable.add(net * comparable);
    comparable_squared.add(comparable * comparable);
  }
  Moments<DoubleDouble> value() const {
    return {net_squared.value(), net_by_comparable.value(), comparable_squared.value()};
  }
};

}  // namespace concordant
