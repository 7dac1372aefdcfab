// Exact sums of squares and products of the rows' pair counts: all that the variance needs.
#pragma once

#include <cstdint>

#include "base/cpu.hpp"
#include "base/sum.hpp"

namespace concordant {

// The sum is high * 2^32 + low. With terms below 2^62 and under 2^31 rows, neither overflows.
struct WideSum {
  std::int64_t high = 0;
  std::int64_t low = 0;

  void add(std::int64_t term, std::int64_t rows) {
    high += (term >> 32) * rows;
    low += (term & 0xffffffff) * rows;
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
  CONCORDANT_INLINE void add_rows(const std::int32_t* net, const std::int32_t* comparable,
                                  std::size_t rows) {
    WholeMoments sums;
    for (std::size_t i = 0; i < rows; ++i) sums.add(net[i], comparable[i]);
    *this += sums;
  }
  Moments<DoubleDouble> value() const {
    return {net_squared.value(), net_by_comparable.value(), comparable_squared.value()};
  }
};

// With weights the sums are rounded. These three are the variances that a C of 0, 1/2 and 1 would
// have, so near those, where the variance can vanish, nothing is lost by subtraction.
struct WeightedMoments {
  double at_zero = 0, at_half = 0, at_one = 0;

  // `net` and `comparable` are for each unit of weight.
  void add(double net, double comparable, double squared_weight) {
    const auto square = [=](double x) { return x * x * squared_weight; };
    *this += {square(net + comparable), square(net), square(net - comparable)};
  }
  Moments<DoubleDouble> value() const {
    const DoubleDouble zero{at_zero}, half{at_half}, one{at_one};
    return {half, (zero - one) * DoubleDouble{0.25}, (zero + one) * DoubleDouble{0.5} - half};
  }
  WeightedMoments& operator+=(const WeightedMoments& other) {
    at_zero += other.at_zero;
    at_half += other.at_half;
    at_one += other.at_one;
    return *this;
  }
};

}  // namespace concordant
