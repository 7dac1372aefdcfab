// Codes a column by a few values, without sorting its rows.
#pragma once

#include <optional>
#include <vector>

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

// A column, and which of its rows count; null for all.
struct SomeRows {
  Column column;
  const Flag* flags = nullptr;
};

// The distinct keys of all these, ascending. It soon gives up if there are more than `most`.
std::optional<std::vector<Key>> distinct_keys(std::span<const SomeRows> columns, std::size_t most,
                                              Workers& workers);

// A value's code is the number of cuts up to it. An even grid of cells leads to within one cut of
// that, or where cuts crowd to a search among a few.
class Cuts {
 public:
  Cuts(std::vector<Key> ascending, NumberKind kind);

  std::size_t size() const { return keys_.size() - kSentinels; }
  Key operator[](std::size_t index) const { return keys_[index]; }

  // For at most kBatch rows.
  void find_codes(const Column& column, std::size_t begin, std::size_t count, Row* codes) const;
  void find_codes(std::span<const Key> keys, Row* codes) const;

 private:
  static constexpr std::size_t kSentinels = 2;

  // The cell never falls as the value rises.
  CONCORDANT_INLINE std::int32_t cell_of(double value) const {
    const double place = (value - origin_) * scale_;
    const double from_first = place > 0 ? place : 0;
    return static_cast<std::int32_t>(from_first < last_cell_ ? from_first : last_cell_);
  }

  NumberKind kind_;
  std::vector<Key> keys_;
  std::vector<Row> cuts_before_;  // By cell.
  double origin_ = 0, scale_ = 0, last_cell_ = 0;
};

// For each value, how many of the `ascending` are below it, or up to it. Both are of one kind.
void count_before(const Column& ascending, const Column& values, bool or_equal, Row* counts);

}  // namespace concordant
