// Makes a sample from the caller's columns, and moves between rows, positions and times.
#pragma once

#include <optional>

#include "sample/sample.hpp"

namespace concordant {

// By row. Optional arrays are null.
struct OutcomeColumns {
  Column time;
  std::optional<Column> entry;  // Of the same kind of number as time.
  const Flag* event;
  const Flag* competing;
  const Row* strata;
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

// Lists the positions within each range of `bounds` from low risk to high. `marker` is by row.
void sort_by_marker(const Sample& sample, const Column& marker, bool high_is_risk,
                    std::span<const Row> bounds, SortedColumn out, Workers& workers);

// For each position, the other position of its row: its entry's or its exit's.
void find_other_ends(const Sample& sample, Row* other_end, Workers& workers);

// Among positions of one stratum, the first at a later time than `limit`, or if `before`, at that
// time or a later one. `time` is by position.
std::size_t first_after(const Column& time, Range positions, Key limit, bool before = false);

// The same for each time in `at` and each stratum.
void positions_after(const Sample& sample, const Column& time, const Column& at, bool before,
                     Row* found);

}  // namespace concordant
