#include "concordance/ranks.hpp"

#include "sort/bucket_sorter.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

// Calls store(index, rank) for the keys in `order`, whose ranks begin at `offset`.
template <class KeyAt, class Store>
void store_ranks(std::span<const BucketSorter::Item> order, bool may_have_ties, Row offset,
                 const KeyAt key_at, const Store store) {
  for (Row at = 0; at < order.size();) {
    const Row first = at;
    Row last = first + 1;
    if (may_have_ties) {
      const Key key = key_at(order[first].index());
      while (last < order.size() && key_at(order[last].index()) == key) ++last;
    }
    for (; at < last; ++at) {
      store(order[at].index(), Rank{offset + at, offset + first, offset + last});
    }
  }
}

#pragma pack(push, 4)
union Record {
  Key key;
  Rank rank;  // Replaces the key once it is known.
};
#pragma pack(pop)

// Keys go to their buckets and ranks come back by the same slots, so nothing is scattered widely.
void rank_by_buckets(std::span<const Key> keys, Rank* ranks, Workers& workers) {
  const std::vector<Range> chunks = split_rows(keys.size());
  const Partition partition(keys, chunks, workers);
  const Buffer<Record> storage(keys.size());
  Record* const records = storage.data();
  const auto for_each_slot = [&](const auto visit) {
    workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
      std::vector<Row> slots = partition.first_slots(chunk);
      const std::uint16_t* buckets = partition.bucket_of_row();
      for (auto [i, end] = chunks[chunk]; i < end; ++i) {
        Record& record = records[slots[buckets[i]]++];
        prefetch_next_line(&record);
        visit(i, record);
      }
    });
  };
  for_each_slot([=](std::size_t i, Record& record) { record.key = keys[i]; });

  PerWorker<BucketSorter> sorters(workers);
  workers.for_each(partition.buckets(), [&](std::size_t bucket, unsigned worker) {
    const Range slots = partition.slots(bucket);
    const auto first = static_cast<Row>(slots.begin), last = static_cast<Row>(slots.end);
    if (partition.holds_one_key(bucket) || first == last) {
      for (Row distinct = first; distinct < last; ++distinct)
        records[distinct].rank = {distinct, first, last};
      return;
    }
    const std::span<Record> mine(records + first, slots.size());
    const auto order = sorters[worker].order(mine, partition.bounds(bucket));
    store_ranks(
        order, sorters[worker].may_have_ties(), first, [=](Row i) { return Key{mine[i].key}; },
        [=](Row i, Rank rank) { mine[i].rank = rank; });
  });
  for_each_slot([=](std::size_t i, const Record& record) { ranks[i] = record.rank; });
}

}  // namespace

void find_ranks(const SortedSample& sample, const Column& score, bool high_is_risk, Rank* ranks,
                Workers& workers) {
  PerWorker<Buffer<Key>> scratch(workers);
  PerWorker<BucketSorter> sorters(workers);
  for_each_block(sample.bounds, workers, [&](Range strata, Workers& task_workers, unsigned worker) {
    for (std::size_t s = strata.begin; s < strata.end; ++s) {
      const auto rows = sample.order.subspan(sample.bounds[s], sample.stratum(s).size());
      Key* const keys = scratch[worker].at_least(rows.size());
      for_each_chunk(rows.size(), task_workers, [&](Range chunk) {
        score.gather(rows.subspan(chunk.begin, chunk.size()), keys + chunk.begin, !high_is_risk);
      });
      Rank* const in_stratum = ranks + sample.bounds[s];
      if (rows.size() > kFitsInCache) {
        rank_by_buckets({keys, rows.size()}, in_stratum, task_workers);
        continue;
      }
      store_ranks(
          sorters[worker].order(std::span(keys, rows.size())), true, 0,
          [=](Row i) { return keys[i]; }, [=](Row i, Rank rank) { in_stratum[i] = rank; });
    }
  });
}

}  // namespace concordant
