// Where there are few distinct times, each row's cell of a life table.
//
// A row's rank is the number of cuts up to its time, or for an event the number before it. So an
// event is paired with just those rows of its stratum that have a higher rank. Cells go by stratum,
// rank and kind of row, which is the order of a sorted sample.
#pragma once

#include "base/buffer.hpp"
#include "timeline/arrange.hpp"

namespace concordant {

inline constexpr unsigned kBitsPerLevel = 3;  // Of the trees over ranks.

enum class CutsAt { kAllTimes, kEventTimes };

struct TimeCodes {
  // Nothing if there are too many. Cuts at event times serve for Harrell's C alone.
  static std::optional<TimeCodes> of(const OutcomeColumns& outcome, CutsAt at, Workers& workers);

  // The cells that several machines share. Every event must be at one of the cuts.
  static TimeCodes without_rows(const Column& cuts, std::size_t strata,
                                bool has_entry_or_competing);
  static std::size_t count_cells(std::size_t cuts, std::size_t strata,
                                 bool has_entry_or_competing) {
    return (cuts + 1) * strata << (has_entry_or_competing ? 2 : 1);
  }
  void find_cells(const OutcomeColumns& outcome, Workers& workers);
  TimeCodes with_cells(std::size_t rows, const Row* of_exits, const Row* of_entries) const;

  std::size_t rows() const { return exits.span().size(); }
  std::size_t cells() const { return counts.size(); }
  std::size_t ranks() const { return cells() >> kind_bits; }  // In all strata.
  Mark mark_of(std::size_t cell) const;
  Key time_of(std::size_t cell) const;

  std::vector<Key> cuts;
  NumberKind kind;
  unsigned levels;     // Of a tree over one stratum's ranks.
  std::size_t stride;  // From one stratum's ranks to the next's. No node of those trees spans two.
  unsigned kind_bits;  // The lowest bits of a cell. For an event all are set.
  Buffer<Row> exits, entries;  // By row.
  std::vector<Row> counts;     // By cell.
};

// A life table: each cell that has rows is one position.
struct TableTimeline : Timeline {
  std::span<const Row> cells;  // By position.
  const TimeCodes* codes;
  const double* row_weights;  // Null if all are 1, or if the rows are on other machines.
};

// As sort_outcome, by counting.
void sort_by_codes(const TimeCodes& codes, SortedColumn out, std::span<Row> bounds,
                   Workers& workers);

}  // namespace concordant
