#include "models/cpe.hpp"

#include <cmath>
#include <vector>

#include "base/buffer.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

struct Scratch {
  BucketSorter sorter;
  Buffer<double> values;
  Buffer<double> counts;
};

Run summarise_bucket(std::span<const Key> keys, KeyBounds bounds, Scratch& scratch) {
  if (keys.empty()) return {};
  if (bounds.least == bounds.most) {
    const double value = to_double(keys[0]);
    const auto count = static_cast<double>(keys.size());
    return summarise({&value, 1}, &count);
  }
  double* values = scratch.values.at_least(keys.size());
  double* counts = scratch.counts.at_least(keys.size());
  std::size_t distinct = 0;
  std::int64_t repeats = 0;
  Key previous = 0;  // No finite number has this key.
  for (const auto item : scratch.sorter.order(keys, bounds)) {
    const Key key = keys[item.index()];
    distinct += key != previous;
    repeats = repeats * (key == previous) + 1;
    values[distinct - 1] = to_double(key);
    counts[distinct - 1] = static_cast<double>(repeats);
    previous = key;
  }
  return summarise({values, distinct}, counts);
}

}  // namespace

Run summarise_scores(std::span<const double> scores, Workers& workers) {
  const std::vector<Range> chunks = split_rows(scores.size());
  const Partition partition(scores, chunks, workers);
  const Buffer<Key> keys(scores.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::vector<Row> slots = partition.first_slots(chunk);
    const auto [begin, end] = chunks[chunk];
    for (std::size_t i = begin; i < end; ++i) {
      append(keys.data(), slots[partition.bucket_of_row()[i]], to_key(scores[i]));
    }
  });

  std::vector<Run> runs(partition.buckets());
  PerWorker<Scratch> scratch(workers);
  workers.for_each(runs.size(), [&](std::size_t bucket, unsigned worker) {
    const Range slots = partition.slots(bucket);
    runs[bucket] = summarise_bucket(keys.span().subspan(slots.begin, slots.size()),
                                    partition.bounds(bucket), scratch[worker]);
  });
  return join(runs);
}

PairwiseSum sum_pairwise(std::span<const double> scores, const double* counts, Workers& workers) {
  // A row to a task keeps tasks short enough for Ctrl-C.
  return sum_over_tasks<PairwiseSum>(scores.size(), workers, [&](std::size_t i, unsigned) {
    PairwiseSum sum;
    for (std::size_t j = 0; j < i; ++j) {
      if (scores[i] == scores[j]) continue;
      const double pairs = counts ? counts[i] * counts[j] : 1;
      sum.untied += pairs / (1 + std::exp(-std::abs(scores[i] - scores[j])));
      sum.untied_pairs += pairs;
    }
    return sum;
  });
}

}  // namespace concordant
