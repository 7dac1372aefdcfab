#include "pairs/harrell.hpp"

#include "base/buffer.hpp"
#include "sort/sort.hpp"

namespace concordant {

StratumSums<std::int64_t> harrell(const Column& time, std::span<const Flag> event,
                                  const Column& score, bool with_moments, Workers& workers) {
  const std::size_t rows = time.size();
  const Buffer<Key> scores(rows);
  const Buffer<Mark> marks(rows);
  sort_carrying(time, event, score, scores.data(), marks.data(), workers);
  if (!with_moments) {
    return {count_pairs(scores.span(), marks.data(), UnitWeights{}, {}, workers), {}};
  }
  const Buffer<std::int32_t> comparable(rows);
  const Buffer<std::int32_t> net(rows);
  const auto totals = count_pairs(scores.span(), marks.data(), UnitWeights{},
                                  {comparable.data(), net.data(), true}, workers);
  return {totals, row_moments(comparable.span(), net.data(), workers)};
}

WholeMoments row_moments(std::span<const std::int32_t> comparable, const std::int32_t* net,
                         Workers& workers) {
  const std::vector<Range> chunks = split_rows(comparable.size());
  return sum_over_tasks<WholeMoments>(chunks.size(), workers, [&](std::size_t chunk, unsigned) {
    const Range rows = chunks[chunk];
    WholeMoments moments;
    for (std::size_t i = rows.begin; i < rows.end; ++i) moments.add(net[i], comparable[i]);
    return moments;
  });
}

}  // namespace concordant
