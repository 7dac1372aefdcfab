// What the sort notes about each row. At one time, events come before all other rows.
#pragma once

#include <cstdint>

namespace concordant {

using Mark = std::uint8_t;

inline constexpr Mark kEvent = 1;     // With a cause, an event of that cause.
inline constexpr Mark kNewValue = 2;  // The row's sort key differs from the one before.
inline constexpr Mark kCompeting = 4;
inline constexpr Mark kEntry = 8;  // Where a row comes under observation, not where it leaves.

constexpr bool is_event(Mark mark) { return mark & kEvent; }
constexpr bool is_competing(Mark mark) { return mark & kCompeting; }
constexpr bool is_entry(Mark mark) { return mark & kEntry; }
constexpr bool is_censored(Mark mark) { return !(mark & (kEvent | kCompeting | kEntry)); }

// A row is compared with the events of earlier groups. Events at one time form a group, and each
// other row is a group of its own.
constexpr bool opens_group(Mark mark) { return mark != kEvent; }

}  // namespace concordant
