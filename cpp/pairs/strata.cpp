#include "pairs/strata.hpp"

#include <numeric>
#include <vector>

#include "base/buffer.hpp"

namespace concordant {
namespace {

// Below this size a stratum gets one thread, and the threads take different strata.
constexpr std::size_t kLargeStratum = 1 << 16;

}  // namespace

void group_by_stratum(std::span<const Row> by_time, const Mark* time_marks,
                      const Row* stratum_of_row, std::span<Row> bounds, Row* order, Mark* marks) {
  std::fill(bounds.begin(), bounds.end(), 0);
  for (const Row row : by_time) ++bounds[stratum_of_row[row] + 1];
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());

  struct Cursor {
    Row position;
    Row last_time;
  };
  std::vector<Cursor> cursors(bounds.size() - 1);
  for (std::size_t s = 0; s < cursors.size(); ++s) cursors[s] = {bounds[s], 0};
  Row time = 0;
  for (std::size_t i = 0; i < by_time.size(); ++i) {
    time += (time_marks[i] & kNewValue) != 0;
    Cursor& cursor = cursors[stratum_of_row[by_time[i]]];
    order[cursor.position] = by_time[i];
    marks[cursor.position] = (time_marks[i] & kEvent) | (cursor.last_time != time ? kNewValue : 0);
    cursor = {cursor.position + 1, time};
  }
}

template <class Weights>
void count_pairs_by_stratum(const Timeline& timeline, const Column& score, Weights weights,
                            RowSums<typename Weights::Weight> row_sums,
                            PairTotals<typename Weights::Total>* totals, Workers& workers) {
  const Buffer<Key> scores(timeline.order.size());
  for_each_chunk(timeline.order.size(), workers, [&](Range rows) {
    score.gather(timeline.order.subspan(rows.begin, rows.size()), scores.data() + rows.begin);
  });
  const auto size = [&](std::size_t s) { return timeline.bounds[s + 1] - timeline.bounds[s]; };
  const auto count = [&](std::size_t s, Workers& team) {
    const std::size_t begin = timeline.bounds[s];
    totals[s] = count_pairs(scores.span().subspan(begin, size(s)), timeline.marks.data() + begin,
                            weights.from(begin), row_sums.from(begin), team);
  };
  workers.for_each(timeline.strata(), [&](std::size_t s, unsigned) {
    Workers alone;
    if (size(s) < kLargeStratum) count(s, alone);
  });
  for (std::size_t s = 0; s < timeline.strata(); ++s) {
    if (size(s) >= kLargeStratum) count(s, workers);
  }
}

template void count_pairs_by_stratum(const Timeline&, const Column&, UnitWeights,
                                     RowSums<std::int32_t>, PairTotals<std::int64_t>*, Workers&);
template void count_pairs_by_stratum(const Timeline&, const Column&, RealWeights, RowSums<double>,
                                     PairTotals<Sum>*, Workers&);

}  // namespace concordant
