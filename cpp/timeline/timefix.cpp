#include "timeline/timefix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/buffer.hpp"
#include "sort/sort_records.hpp"

namespace concordant {
namespace {

struct Mean {
  double total = 0;
  double count = 0;

  Mean& operator+=(const Mean& other) {
    total += other.total;
    count += other.count;
    return *this;
  }
};

double number(Key key, NumberKind kind) {
  if (kind == NumberKind::kFloat) return to_double(key);
  if (kind == NumberKind::kUnsigned) return static_cast<double>(key);
  return static_cast<double>(static_cast<std::int64_t>(key ^ kMiddleKey));
}

}  // namespace

void merge_close_times(const Column& time, double unit, std::uint64_t* merged, Workers& workers) {
  const Range all{0, time.size()};
  const NumberKind kind = time.kind();
  const Buffer<Key> sorted(all.end);
  const Buffer<Row> order(all.end);
  const auto load = [&](std::size_t begin, std::size_t size, Row* rows, Flag*) {
    std::iota(rows, rows + size, static_cast<Row>(begin));
    time.load(begin, size, merged + begin);
    for (std::size_t i = begin; i < begin + size; ++i) merged[i] = number_bits(merged[i], kind);
  };
  const auto store = [keys = sorted.data(), rows = order.data()](std::size_t at, Key key, Row row,
                                                                 Mark) {
    keys[at] = key;
    rows[at] = row;
  };
  sort_records<Row>(time, load, store, workers);

  const Mean size = sum_over_chunks<Mean>(all, workers, [&](Range chunk) {
    Mean mean;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      const double value = std::abs(number(sorted[i], kind));
      const bool counts = std::isfinite(value) && (i == 0 || sorted[i] != sorted[i - 1]);
      mean += {counts ? value : 0, counts ? 1.0 : 0};
    }
    return mean;
  });
  const double tolerance = 0x1p-26 * std::max(unit, size.total / std::max(size.count, 1.0));
  const auto opens_run = [&](std::size_t i) {
    return number(sorted[i], kind) - number(sorted[i - 1], kind) > tolerance;
  };

  const std::vector<Range> chunks = split_rows_at(all, opens_run);
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    const Range rows = chunks[chunk];
    std::size_t first = rows.begin;
    for_each_batch({rows.begin + 1, rows.end}, [&](std::size_t begin, std::size_t count) {
      // Rows that change are sifted out without a branch, so that their stores overlap.
      Row changed[kBatch];
      Key values[kBatch];
      std::size_t found = 0;
      for (std::size_t i = begin; i < begin + count; ++i) {
        first += opens_run(i) * (i - first);
        changed[found] = order[i];
        values[found] = sorted[first];
        found += sorted[first] != sorted[i];
      }
      for (std::size_t i = 0; i < found; ++i) merged[changed[i]] = number_bits(values[i], kind);
    });
  });
}

}  // namespace concordant
