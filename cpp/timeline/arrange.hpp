// Makes a sample from the caller's columns, and moves between rows, positions and times.
#pragma once

#include <optional>

#include "timeline/sorted_sample.hpp"

namespace concordant {

// By row. Optional arrays are null.
struct OutcomeColumns {
  Column time;
  std::optional<Column> entry;  // Of the same kind of number as time.
  const Flag* event;
  const Flag* competing = nullptr;
  const Row* strata = nullptr;
  std::size_t stratum_count = 1;
  const Row* clusters = nullptr;
  std::size_t cluster_count = 0;
  const double* weights = nullptr;
  int weight_exponent = 0;  // Weights are used over 2^this, so that their products stay in range.
  const double* counts = nullptr;  // Whole numbers, which no one rewrites.
};

// By position. Values come back as number_bits.
struct SortedColumn {
  Row* order;
  Mark* marks;
  std::uint64_t* values;
};

// `bounds` has room for one more than the strata, some of which may be empty.
void sort_outcome(const OutcomeColumns& outcome, SortedColumn out, std::span<Row> bounds,
                  Workers& workers);

// Lists the positions within each range of `bounds` by ascending key. The values that it writes are
// those of key ^ flip.
void sort_by_marker(const Key* keys, Key flip, NumberKind kind, std::span<const Row> bounds,
                    SortedColumn out, Workers& workers);

// For each position, the other position of its row: its entry's or its exit's.
void find_other_ends(const SortedSample& sample, Row* other_end, Workers& workers);

// Among positions of one stratum, the first at a later time than `limit`, or if `before`, at that
// time or a later one. `time` is by position.
std::size_t first_after(const Column& time, Range positions, Key limit, bool before = false);

// As above, within a stratum of the sample.
inline Row first_after(const Timeline& sample, std::size_t stratum, Key limit,
                       bool before = false) {
  return static_cast<Row>(first_after(sample.times(), sample.stratum(stratum), limit, before));
}

}  // namespace concordant
