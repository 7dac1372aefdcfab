// What the sort notes about each row. At one time, events come before censorings.
#pragma once

#include <cstdint>

namespace concordant {

using Mark = std::uint8_t;

inline constexpr Mark kEvent = 1;
inline constexpr Mark kNewValue = 2;  // The row's sort key differs from the one before.

// A row is compared with the events of earlier groups. Events at one time form a group, and each
// censored row is a group of its own.
constexpr bool opens_group(Mark mark) { return mark != kEvent; }

}  // namespace concordant
