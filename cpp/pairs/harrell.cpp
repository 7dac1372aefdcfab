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
  return sum_over_chunks<WholeMoments>({0, comparable.size()}, workers, [&](Range rows) {
    WholeMoments moments;
    vectorised(
        [&] { moments.add_rows(net + rows.begin, comparable.data() + rows.begin, rows.size()); });
    return moments;
  });
}

}  // namespace concordant
