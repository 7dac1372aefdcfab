// A column of numbers read as unsigned keys that order as the numbers do.
//
// A column is the caller's memory, which another thread may rewrite at any moment. Two reads of a
// row can differ, so nothing may be indexed on the strength of an earlier one.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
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

// Calls use(i, values[rows[i] * stride]) for each i, fetching ahead.
template <class T, class Use>
CONCORDANT_INLINE void gather(const T* values, std::span<const Row> rows, const Use use,
                              std::ptrdiff_t stride = 1) {
  const auto place = [=](std::size_t i) { return values + std::ptrdiff_t{rows[i]} * stride; };
  constexpr std::size_t kAhead = 4 * kLookAhead;  // A row takes so little time here.
  std::size_t i = 0;
  for (; i + kAhead < rows.size(); ++i) {
    prefetch(place(i + kAhead));
    use(i, *place(i));
  }
  for (; i < rows.size(); ++i) use(i, *place(i));
}

// Lists those of a batch's rows for which `holds(row)` is true, without a branch on that.
template <class Holds>
CONCORDANT_INLINE std::span<Row> rows_where(std::size_t begin, std::size_t size, const Holds holds,
                                            Row* rows) {
  std::size_t count = 0;
  in_groups(
      size, [=](std::size_t i) { return holds(begin + i); },
      [&](std::size_t i, bool is_listed) {
        rows[count] = static_cast<Row>(begin + i);
        count += is_listed;
      });
  return {rows, count};
}

// What a key was made from. Narrower types come back as the 64-bit type of their kind.
enum class NumberKind { kFloat, kSigned, kUnsigned };

// The bits of the double, int64 or uint64 that has this key.
CONCORDANT_INLINE std::uint64_t number_bits(Key key, NumberKind kind) {
  if (kind == NumberKind::kFloat) return std::bit_cast<std::uint64_t>(to_double(key));
  return kind == NumberKind::kSigned ? key ^ kMiddleKey : key;
}

class Column {
 public:
  template <class T>
  Column(std::span<const T> values)
      : values_(values.data()),
        size_(values.size()),
        kind_(std::is_floating_point_v<T> ? NumberKind::kFloat
              : std::is_signed_v<T>       ? NumberKind::kSigned
                                          : NumberKind::kUnsigned) {}

  // Of numbers that number_bits wrote.
  static Column of_bits(std::span<const std::uint64_t> bits, NumberKind kind) {
    Column column(bits);
    column.kind_ = kind;
    if (kind == NumberKind::kFloat) column.values_ = reinterpret_cast<const double*>(bits.data());
    if (kind == NumberKind::kSigned) {
      column.values_ = reinterpret_cast<const std::int64_t*>(bits.data());
    }
    return column;
  }

  std::size_t size() const { return size_; }
  NumberKind kind() const { return kind_; }

  // Calls use(pointer to the values), whatever their type.
  template <class Use>
  auto visit(const Use& use) const {
    return std::visit(use, values_);
  }

  Key operator[](std::size_t row) const {
    return std::visit([row](const auto* values) { return to_key(values[row]); }, values_);
  }
  void load(std::size_t begin, std::size_t count, Key* keys) const;
  void gather(std::span<const Row> rows, Key* keys, bool reversed = false,
              std::ptrdiff_t stride = 1) const;

 private:
  std::variant<const double*, const float*, const std::int64_t*, const std::int32_t*, const Key*>
      values_;
  std::size_t size_;
  NumberKind kind_;
};

// A column that may lie in a row-major matrix, and so is read only by row.
class StridedColumn {
 public:
  // `first` begins at the first row's value.
  StridedColumn(const Column& first, std::ptrdiff_t stride = 1) : first_(first), stride_(stride) {}

  NumberKind kind() const { return first_.kind(); }
  Key operator[](Row row) const {
    return first_.visit([&](const auto* values) { return to_key(values[stride_ * row]); });
  }
  void gather(std::span<const Row> rows, Key* keys, bool reversed) const {
    first_.gather(rows, keys, reversed, stride_);
  }

  // Null unless it holds doubles.
  const double* doubles() const {
    return first_.visit([]<class T>(const T* values) -> const double* {
      if constexpr (std::is_same_v<T, double>) return values;
      return nullptr;
    });
  }
  std::ptrdiff_t stride() const { return stride_; }

 private:
  Column first_;
  std::ptrdiff_t stride_;
};

}  // namespace concordant
