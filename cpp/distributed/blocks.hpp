// Gets one machine's rows ready to travel to the others.
#pragma once

#include <cstddef>
#include <vector>

#include "sort/column.hpp"

namespace concordant {

// Each value's range: the number of `cuts` up to it. A value that is several cuts would leave the
// ranges between those empty, so its rows are dealt over them.
void find_ranges(const Column& cuts, const Column& values, Row* ranges);

// A column whose values are 1, 4 or 8 bytes wide.
struct RawColumn {
  const std::byte* values;
  std::size_t width;
};

// Writes each row's values side by side, in the order of the rows' ranges. Returns the row at which
// each range begins, and then the end.
std::vector<std::int64_t> pack_by_range(std::span<const Row> ranges, std::size_t count,
                                        std::span<const RawColumn> columns, std::byte* out);

// A hash that is the same for the same rows in any order, and next to never for other rows. `flags`
// may be null.
std::uint64_t fingerprint(std::span<const Column> columns, const Flag* flags);

struct BinSums {
  double rows;
  double above_edge;  // The floats' total distance from the bin's edge. Each integer there adds 1.
};

// `edges` are the bins' least values, of the scores' kind.
void sum_by_bin(const Column& edges, std::span<const Row> bins, const Column& scores,
                BinSums* sums);

// Ascending keys, and how often each occurs.
struct Tally {
  std::span<const std::int64_t> keys, counts;
};

// Returns how many keys it has written.
std::size_t merge_tallies(Tally a, Tally b, std::int64_t* keys, std::int64_t* counts);

}  // namespace concordant
