#include "sort/ranking.hpp"

#include "sort/partition.hpp"

namespace concordant {
namespace {

struct WeightedKey {
  Key key;
  double weight;
};

struct Bucket {
  double lower;                     // The weight of the buckets below it.
  std::vector<WeightedKey> rows;    // In any order.
  std::vector<double> limits = {};  // The weights at which it is cut.
};

std::vector<Key> cut_bucket(const Bucket& bucket) {
  std::vector<Key> keys, cuts;
  std::vector<double> weights;
  BucketSorter sorter;
  for (const auto item : sorter.order(std::span(bucket.rows))) {
    keys.push_back(bucket.rows[item.index()].key);
    weights.push_back(bucket.rows[item.index()].weight);
  }
  const Ranking<Key> ranking(keys, weights.data());
  for (const double limit : bucket.limits) {
    const std::size_t first_above = ranking.cut_at(limit, bucket.lower);
    if (first_above < keys.size()) {
      cuts.push_back(keys[first_above]);
    } else if (keys.back() < ~Key{0}) {
      cuts.push_back(keys.back() + 1);
    }
  }
  return cuts;
}

std::vector<double> equal_steps(double total, std::size_t count) {
  std::vector<double> limits;
  for (std::size_t k = 1; k < count; ++k)
    limits.push_back(total * static_cast<double>(k) / static_cast<double>(count));
  return limits;
}

// The weight below each bucket, and last that of all.
std::vector<double> weights_below(const Partition& partition, std::size_t rows,
                                  const double* weights, Workers& workers) {
  std::vector<double> below(partition.buckets() + 1);
  for (std::size_t b = 0; b < partition.buckets(); ++b)
    below[b + 1] = static_cast<double>(partition.slots(b).end);
  if (!weights) return below;
  const auto add = [&](Range some, double* sums) {
    const std::uint16_t* buckets = partition.bucket_of_row();
    for (auto [row, end] = some; row < end; ++row) sums[buckets[row]] += weights[row];
  };
  const auto sums = sum_into_table<double>(rows, partition.buckets(), workers, add);
  std::partial_sum(sums.begin(), sums.end(), below.begin() + 1);
  return below;
}

// Only those that hold a cut have their rows.
std::vector<Bucket> buckets_to_cut(std::span<const Key> keys, const double* weights,
                                   std::size_t count, Workers& workers) {
  const std::vector<Range> chunks = split_rows(keys.size());
  const Partition partition(keys, chunks, workers);
  const std::vector<double> below = weights_below(partition, keys.size(), weights, workers);
  std::vector<Bucket> buckets(partition.buckets());
  std::vector<Flag> needs_rows(buckets.size());
  for (const double limit : equal_steps(below.back(), count)) {
    const std::size_t b = std::upper_bound(below.begin(), below.end(), limit) - below.begin() - 1;
    buckets[b].lower = below[b];
    buckets[b].limits.push_back(limit);
    needs_rows[b] = !partition.holds_one_key(b);
    const WeightedKey as_one_row{partition.bounds(b).least, below[b + 1] - below[b]};
    buckets[b].rows.resize(needs_rows[b] ? partition.slots(b).size() : 1, as_one_row);
  }
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::vector<Row> slots = partition.first_slots(chunk);
    const std::uint16_t* bucket_of = partition.bucket_of_row();
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
      Row needed[kBatch];
      const auto is_needed = [=, flags = needs_rows.data()](std::size_t row) {
        return flags[bucket_of[row]] != 0;
      };
      for (const Row row : rows_where(begin, size, is_needed, needed)) {
        const std::size_t b = bucket_of[row], place = slots[b]++ - partition.slots(b).begin;
        buckets[b].rows[place] = {keys[row], weights ? weights[row] : 1};
      }
    });
  });
  std::erase_if(buckets, [](const Bucket& bucket) { return bucket.limits.empty(); });
  return buckets;
}

}  // namespace

std::vector<Key> cuts_of_equal_groups(std::span<const Key> keys, const double* weights,
                                      std::size_t count, Workers& workers) {
  if (keys.size() <= kFitsInCache) {
    Bucket all{0, {}};
    double total = 0;
    for (std::size_t row = 0; row < keys.size(); ++row)
      total += all.rows.emplace_back(WeightedKey{keys[row], weights ? weights[row] : 1}).weight;
    all.limits = equal_steps(total, count);
    return cut_bucket(all);
  }
  const std::vector<Bucket> buckets = buckets_to_cut(keys, weights, count, workers);
  std::vector<std::vector<Key>> by_bucket(buckets.size());
  workers.for_each(buckets.size(),
                   [&](std::size_t b, unsigned) { by_bucket[b] = cut_bucket(buckets[b]); });
  std::vector<Key> cuts;
  for (const auto& some : by_bucket) cuts.insert(cuts.end(), some.begin(), some.end());
  return cuts;
}

}  // namespace concordant
