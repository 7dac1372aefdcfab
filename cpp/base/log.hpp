// A logarithm that vectorises and gives the same bits everywhere; std::log does neither.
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

}  // namespace concordant
