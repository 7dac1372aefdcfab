// An exponential that vectorises and gives the same bits everywhere; std::exp does neither.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/cpu.hpp"

namespace concordant {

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
