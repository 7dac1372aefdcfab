// An exponential and a logarithm that vectorise and give the same bits everywhere. The standard
// library's do neither.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/cpu.hpp"

namespace concordant {

// Replaces each 0 < x < 1e290 with log(x), to about two units in the last place.
CONCORDANT_INLINE void take_logs(double* values, std::size_t count) {
  constexpr double kLn2 = 0.6931471805599453;
  constexpr double kNormalise = 0x1p54;  // This factor lifts subnormal numbers.
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto kRootOfHalf = std::bit_cast<std::uint64_t>(0.7071067811865476);
  constexpr double kCounter = 0x1p52;  // A double this large counts in ones in its low bits.
  for (std::size_t i = 0; i < count; ++i) {
    // x = m 2^twos, with m within a factor of the root of 2 from 1.
    const auto bits = std::bit_cast<std::uint64_t>(values[i] * kNormalise);
    const std::uint64_t exponent = (bits + kOne - kRootOfHalf) >> 52;
    const auto m = std::bit_cast<double>(bits + kOne - (exponent << 52));
    const double twos = std::bit_cast<double>(std::bit_cast<std::uint64_t>(kCounter) | exponent) -
                        (kCounter + 1023 + 54);
    // log(m) = 2 (s + s^3 / 3 + s^5 / 5 + ...)
    const double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    const double low = (1. / 3 + s2 * (1. / 5)) + s4 * (1. / 7 + s2 * (1. / 9));
    const double high = (1. / 11 + s2 * (1. / 13)) + s4 * (1. / 15 + s2 * (1. / 17));
    const double series = low + s8 * (high + s8 * (1. / 19 + s2 * (1. / 21)));
    values[i] = twos * kLn2 + 2 * (s + s * s2 * series);
  }
}

// Replaces each x <= 700 with exp(x), to about one unit in the last place. Results stop at
// exp(floor), and floor >= -700 keeps them clear of subnormal numbers, which are slow.
CONCORDANT_INLINE void exponentiate(double* values, std::size_t count, double floor = -700) {
  constexpr double kLog2E = 1.4426950408889634;
  constexpr double kLn2High = 0x1.62e42feep-1;  // Trailing zeros make its multiples exact.
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  for (std::size_t i = 0; i < count; ++i) values[i] = values[i] < floor ? floor : values[i];
  for (std::size_t i = 0; i < count; ++i) {
    const double shifted = values[i] * kLog2E + kRounder;
    const double twos = shifted - kRounder;
    const double r = (values[i] - twos * kLn2High) - twos * kLn2Low;
    const double r2 = r * r;
    const double r4 = r2 * r2;
    // Taylor's terms 2 to 13, in independent groups that the processor overlaps.
    const double low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
    const double middle = (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
    const double high =
        (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600 + r * (1. / 6227020800));
    const double series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
    const std::uint64_t scale = (std::bit_cast<std::uint64_t>(shifted) + 1023) << 52;
    values[i] = series * std::bit_cast<double>(scale);
  }
}

}  // namespace concordant
