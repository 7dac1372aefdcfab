#include "pairs/cell_counts.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "sort/dictionary.hpp"

namespace concordant {
namespace {

constexpr std::size_t kMinRows = 1 << 16;

// One line of the table for each time's events, then one for its censored rows.
std::vector<Row> tabulate(const Column& time, const Dictionary& times, std::span<const Flag> event,
                          const Column& score, const Dictionary& scores, Workers& workers) {
  const std::size_t cells = 2 * times.size() * scores.size();
  const std::vector<Range> chunks = split_rows(time.size());
  // Each table is filled by one thread, and together they take at most 16 bytes a row.
  const std::size_t copies = std::min<std::size_t>(workers.count(), 4 * time.size() / cells);
  std::vector<std::vector<Row>> tables(copies);
  const auto count_chunk = [&](Range rows, std::vector<Row>& table) {
    table.resize(cells);
    for_each_batch(rows, [&](std::size_t begin, std::size_t size) {
      Key time_keys[kBatch];
      Key score_keys[kBatch];
      time.load(begin, size, time_keys);
      score.load(begin, size, score_keys);
      for (std::size_t i = 0; i < size; ++i) {
        const std::size_t line = 2 * times.rank(time_keys[i]) + !event[begin + i];
        ++table[line * scores.size() + scores.rank(score_keys[i])];
      }
    });
  };
  workers.for_each(
      chunks.size(), static_cast<unsigned>(copies),
      [&](std::size_t chunk, unsigned worker) { count_chunk(chunks[chunk], tables[worker]); });

  tables[0].resize(cells);
  for (std::size_t copy = 1; copy < copies; ++copy) {
    for (std::size_t cell = 0; cell < tables[copy].size(); ++cell) {
      tables[0][cell] += tables[copy][cell];
    }
  }
  return std::move(tables[0]);
}

HarrellSums sum_cells(const std::vector<Row>& table, std::size_t width) {
  std::vector<std::int64_t> earlier(width);  // Events, by score.
  std::vector<std::int64_t> later(width);    // Rows of either kind.
  for (std::size_t at = 0; at < table.size(); at += width) {
    for (std::size_t rank = 0; rank < width; ++rank) later[rank] += table[at + rank];
  }
  std::int64_t all_earlier = 0;
  std::int64_t all_later = std::accumulate(later.begin(), later.end(), std::int64_t{0});

  HarrellSums sums;
  for (std::size_t line = 0; line < table.size() / width; ++line) {
    const Row* cells = &table[line * width];
    const std::int64_t is_event = line % 2 == 0;
    const std::int64_t in_line = std::accumulate(cells, cells + width, std::int64_t{0});
    all_later -= in_line;
    std::int64_t earlier_below = 0;
    std::int64_t later_below = 0;
    for (std::size_t rank = 0; rank < width; ++rank) {
      const std::int64_t rows = cells[rank];
      later[rank] -= rows;
      const std::int64_t as_partner = all_earlier - earlier[rank] - 2 * earlier_below;
      const std::int64_t as_event = 2 * later_below + later[rank] - all_later;
      sums.totals.net += rows * as_partner;
      sums.totals.tied_risk += rows * earlier[rank];
      sums.totals.tied_both += is_event * (rows * (rows - 1) / 2);
      sums.moments.add(as_partner + is_event * as_event, all_earlier + is_event * all_later, rows);
      earlier_below += earlier[rank];
      later_below += later[rank];
      earlier[rank] += is_event * rows;
    }
    sums.totals.comparable += in_line * all_earlier;
    sums.totals.tied_events += is_event * (in_line * (in_line - 1) / 2);
    all_earlier += is_event * in_line;
  }
  return sums;
}

}  // namespace

std::optional<HarrellSums> harrell_by_cells(const Column& time, std::span<const Flag> event,
                                            const Column& score, Workers& workers) {
  if (time.size() < kMinRows) return {};
  // Scores first: they are continuous more often than times are.
  const auto scores = Dictionary::of(score, workers);
  if (!scores) return {};
  const auto times = Dictionary::of(time, workers);
  if (!times || times->size() * scores->size() > time.size()) return {};
  return sum_cells(tabulate(time, *times, event, score, *scores, workers), scores->size());
}

}  // namespace concordant
