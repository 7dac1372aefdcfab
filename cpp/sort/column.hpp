// A column of numbers read as unsigned keys that order as the numbers do.
//
// It is the caller's memory, which another thread may rewrite at any moment. Two reads of a row
// can differ, so nothing may be indexed on the strength of an earlier one.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include "base/cpu.hpp"

namespace concordant {

using Key = std::uint64_t;
using Row = std::uint32_t;
using Flag = std::uint8_t;  // NumPy's bool, in which any byte but 0 is true.

inline constexpr Key kMiddleKey = Key{1} << 63;
inline constexpr std::size_t kMaxRows = (std::size_t{1} << 31) - 1;

// Both zeros get the middle key.
CONCORDANT_INLINE Key to_key(double value) {
  const Key bits = std::bit_cast<Key>(value);
  const Key negative = 0 - (bits >> 63);
  return kMiddleKey + (((bits & ~kMiddleKey) ^ negative) - negative);
}
CONCORDANT_INLINE Key to_key(float value) { return to_key(static_cast<double>(value)); }
CONCORDANT_INLINE Key to_key(std::int64_t value) { return static_cast<Key>(value) ^ kMiddleKey; }
CONCORDANT_INLINE Key to_key(std::int32_t value) { return to_key(std::int64_t{value}); }
CONCORDANT_INLINE Key to_key(Key value) { return value; }

CONCORDANT_INLINE double to_double(Key key) {
  const Key negative = 0 - (~key >> 63);
  const Key magnitude = ((key - kMiddleKey) ^ negative) - negative;
  return std::bit_cast<double>(magnitude | (negative & kMiddleKey));
}

class Column {
 public:
  template <class T>
  Column(std::span<const T> values) : values_(values.data()), size_(values.size()) {}

  std::size_t size() const { return size_; }

  void load(std::size_t begin, std::size_t count, Key* keys) const {
    fill(count, keys, [begin](std::size_t i) { return begin + i; });
  }
  void gather(std::span<const Row> rows, Key* keys) const {
    fill(rows.size(), keys, [rows](std::size_t i) { return rows[i]; });
  }

 private:
  template <class RowAt>
  void fill(std::size_t count, Key* keys, RowAt row) const {
    std::visit(
        [&](const auto* values) {
          vectorised([=] {
            const std::size_t size = count;  // Keys could alias the closure's own copy.
            const RowAt at = row;
            for (std::size_t i = 0; i < size; ++i) keys[i] = to_key(values[at(i)]);
          });
        },
        values_);
  }

  std::variant<const double*, const float*, const std::int64_t*, const std::int32_t*, const Key*>
      values_;
  std::size_t size_;
};

}  // namespace concordant
