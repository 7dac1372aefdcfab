#include "timeline/time_codes.hpp"

#include <algorithm>

#include "routes.hpp"
#include "sort/cuts.hpp"

namespace concordant {
namespace {

constexpr std::size_t kMostCuts = (1 << 16) - 1;
constexpr std::size_t kMostCells = 1 << 20;

// With two bits for the kind of row. With one there are only the first and the last.
enum Kind : Row { kCensoredRow, kCompetingRow, kEntryRow, kEventRow };

// One for each thread, unless their tables would outweigh the rows.
std::vector<Range> split_for_tables(const TimeCodes& codes, const Workers& workers) {
  const std::size_t rows = codes.rows();
  const std::size_t count = std::clamp<std::size_t>(rows / (2 * codes.cells()), 1, workers.count());
  std::vector<Range> parts;
  for (std::size_t part = 0; part < count; ++part) {
    parts.push_back({part * rows / count, (part + 1) * rows / count});
  }
  return parts;
}

void count_by_cell(const TimeCodes& codes, Range rows, Row* counts) {
  for (const Row* cells : {codes.exits.data(), codes.entries.data()}) {
    if (cells) count_each(cells + rows.begin, rows.size(), counts);
  }
}

void find_in_batch(const OutcomeColumns& outcome, const Cuts& cuts, const TimeCodes& codes,
                   std::size_t begin, std::size_t size) {
  const auto stride = static_cast<Row>(codes.stride);
  const Row bits = codes.kind_bits;
  const auto add_strata = [&](Row* cells) {
    for (std::size_t i = 0; outcome.strata && i < size; ++i) {
      cells[i] += outcome.strata[begin + i] * stride << bits;
    }
  };
  Row* cells = codes.exits.data() + begin;
  cuts.find_codes(outcome.time, begin, size, cells);
  vectorised([=, event = outcome.event + begin] {
    // An event comes just before the other rows at its time. One at no cut has been rewritten.
    for (std::size_t i = 0, count = size; i < count; ++i) {
      cells[i] = (cells[i] << bits) - ((event[i] != 0) & (cells[i] > 0));
    }
  });
  for (std::size_t i = 0; outcome.competing && i < size; ++i) {
    cells[i] |= outcome.competing[begin + i] ? kCompetingRow : kCensoredRow;
  }
  add_strata(cells);
  if (!outcome.entry) return;
  cells = codes.entries.data() + begin;
  cuts.find_codes(*outcome.entry, begin, size, cells);
  for (std::size_t i = 0; i < size; ++i) cells[i] = cells[i] << bits | kEntryRow;
  add_strata(cells);
}

}  // namespace

std::optional<TimeCodes> TimeCodes::of(const OutcomeColumns& outcome, CutsAt at, Workers& workers) {
  const bool at_events = at == CutsAt::kEventTimes;
  const std::size_t most_ranks = most_times_in_table(outcome.time.size(), at_events);
  if (most_ranks == 0) return {};

  std::vector<SomeRows> columns{{outcome.time, at_events ? outcome.event : nullptr}};
  if (outcome.entry) columns.push_back({*outcome.entry});
  const std::size_t most = std::min(most_ranks / outcome.stratum_count, kMostCuts);
  auto keys = most > 0 ? distinct_keys(columns, most, workers) : std::nullopt;
  if (!keys) return {};

  const auto width = static_cast<unsigned>(std::bit_width(keys->size()));
  const unsigned levels = std::max((width + kBitsPerLevel - 1) / kBitsPerLevel, 1u);
  const std::size_t stride =
      outcome.stratum_count > 1 ? std::size_t{1} << levels * kBitsPerLevel : keys->size() + 1;
  const unsigned kind_bits = outcome.entry || outcome.competing ? 2 : 1;
  const std::size_t ranks = stride * outcome.stratum_count;
  if (ranks > 2 * most_ranks || ranks << kind_bits > kMostCells) return {};

  TimeCodes codes{std::move(*keys),
                  outcome.time.kind(),
                  levels,
                  stride,
                  kind_bits,
                  {},
                  {},
                  std::vector<Row>(ranks << kind_bits)};
  codes.find_cells(outcome, workers);
  return codes;
}

TimeCodes TimeCodes::without_rows(const Column& cuts, std::size_t strata,
                                  bool has_entry_or_competing) {
  std::vector<Key> keys(cuts.size());
  cuts.load(0, keys.size(), keys.data());
  const std::size_t stride = keys.size() + 1;
  const unsigned kind_bits = has_entry_or_competing ? 2 : 1;
  return {std::move(keys),
          cuts.kind(),
          0,
          stride,
          kind_bits,
          {},
          {},
          std::vector<Row>(count_cells(cuts.size(), strata, has_entry_or_competing))};
}

void TimeCodes::find_cells(const OutcomeColumns& outcome, Workers& workers) {
  const Cuts lookup(cuts, kind);
  exits = Buffer<Row>(outcome.time.size());
  if (outcome.entry) entries = Buffer<Row>(rows());
  const std::vector<Range> parts = split_for_tables(*this, workers);
  std::vector<std::vector<Row>> others(parts.size() - 1, counts);
  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    Row* of_part = part == 0 ? counts.data() : others[part - 1].data();
    for_each_batch(parts[part], [&](std::size_t begin, std::size_t size) {
      find_in_batch(outcome, lookup, *this, begin, size);
      count_by_cell(*this, {begin, begin + size}, of_part);
    });
  });
  for (const std::vector<Row>& other : others) {
    for (std::size_t cell = 0; cell < other.size(); ++cell) counts[cell] += other[cell];
  }
}

TimeCodes TimeCodes::with_cells(std::size_t rows, const Row* of_exits,
                                const Row* of_entries) const {
  const auto copy = [=](const Row* given) {
    if (!given) return Buffer<Row>();
    Buffer<Row> cells(rows);
    std::copy_n(given, rows, cells.data());
    return cells;
  };
  TimeCodes codes{cuts,      kind,           levels,           stride,
                  kind_bits, copy(of_exits), copy(of_entries), std::vector<Row>(cells())};
  count_by_cell(codes, {0, rows}, codes.counts.data());
  return codes;
}

Mark TimeCodes::mark_of(std::size_t cell) const {
  constexpr Mark kMarks[] = {0, kCompeting, kEntry, kEvent};
  return kMarks[kind_bits == 1 ? cell % 2 * kEventRow : cell % 4];
}

Key TimeCodes::time_of(std::size_t cell) const {
  const std::size_t cuts_up_to = ((cell + 1) >> kind_bits) - (cell >> kind_bits) / stride * stride;
  if (cuts_up_to > 0) return cuts[cuts_up_to - 1];
  return cuts.empty() ? kMiddleKey : cuts[0] - 1;
}

void sort_by_codes(const TimeCodes& codes, SortedColumn out, std::span<Row> bounds,
                   Workers& workers) {
  const std::vector<Range> parts = split_for_tables(codes, workers);
  std::vector<std::vector<Row>> slots(parts.size(), std::vector<Row>(codes.cells()));
  workers.for_each(parts.size() - 1, [&](std::size_t part, unsigned) {
    count_by_cell(codes, parts[part], slots[part + 1].data());
  });

  struct Run {
    Range positions;
    std::uint64_t time;
    Mark mark, opening;
  };
  std::vector<Run> runs;
  Row position = 0;
  const std::size_t cells_per_stratum = codes.stride << codes.kind_bits;
  for (std::size_t cell = 0; cell < codes.cells(); ++cell) {
    const std::size_t stratum = cell / cells_per_stratum;
    if (cell == stratum * cells_per_stratum) bounds[stratum] = position;
    if (codes.counts[cell] == 0) continue;
    Row slot = position;
    for (std::vector<Row>& of_part : slots) of_part[cell] = slot += of_part[cell];
    const std::uint64_t time = number_bits(codes.time_of(cell), codes.kind);
    const bool is_new = position == bounds[stratum] || runs.back().time != time;
    runs.push_back({{position, position + codes.counts[cell]},
                    time,
                    codes.mark_of(cell),
                    is_new ? kNewValue : Mark{0}});
    position += codes.counts[cell];
  }
  bounds.back() = position;

  const std::vector<Range> chunks = split_rows(position);
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    const auto [begin, end] = chunks[chunk];
    auto run = std::partition_point(runs.begin(), runs.end(), [begin = begin](const Run& each) {
      return each.positions.end <= begin;
    });
    for (; run != runs.end() && run->positions.begin < end; ++run) {
      const std::size_t first = std::max(run->positions.begin, begin);
      const std::size_t last = std::min(run->positions.end, end);
      std::fill(out.values + first, out.values + last, run->time);
      std::fill(out.marks + first, out.marks + last, run->mark);
      if (first == run->positions.begin) out.marks[first] |= run->opening;
    }
  });
  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    Row *next = slots[part].data(), *order = out.order;
    for (const Row* cells : {codes.exits.data(), codes.entries.data()}) {
      for (auto [row, end] = parts[part]; cells && row < end; ++row) {
        Row* place = order + next[cells[row]]++;
        prefetch_next_line(place);
        *place = static_cast<Row>(row);
      }
    }
  });
}

}  // namespace concordant
