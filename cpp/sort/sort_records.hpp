// The one sort of whole columns. It is stable, and carries a cargo with each row, which saves the
// cache miss of fetching it afterwards.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/workers.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/column.hpp"
#include "sort/marks.hpp"
#include "sort/partition.hpp"

namespace concordant {

// A bucket's keys agree in their top bit, so shifting it out makes room for "no event" below.
#pragma pack(push, 4)
template <class Cargo>
struct SortRecord {
  Key key_and_no_event;
  Cargo cargo;
};
#pragma pack(pop)

// A bucket with one key may hold most of the rows, so it streams through without working space.
template <class Cargo, class Store>
void store_events_first(std::span<const SortRecord<Cargo>> records, std::size_t begin, Key key,
                        const Store store) {
  std::size_t events = 0;
  for (const auto& record : records) events += ~record.key_and_no_event & 1;
  std::size_t next_event = 0;
  std::size_t next_other = events;
  for (const SortRecord<Cargo> record : records) {
    const std::size_t other = record.key_and_no_event & 1;
    const std::size_t at = next_event + other * (next_other - next_event);
    store(begin + at, key, Cargo{record.cargo},
          static_cast<Mark>((1 - other) * kEvent | (at == 0 ? kNewValue : 0)));
    next_other += other;
    next_event += 1 - other;
  }
}

template <class Cargo, class Store>
void store_in_order(std::span<const SortRecord<Cargo>> records, std::size_t begin, KeyBounds bounds,
                    BucketSorter& sorter, const Store store) {
  const auto order = sorter.order(records, {bounds.least << 1, bounds.most << 1 | 1});
  const Key top_bit = bounds.least & kMiddleKey;
  Key previous = ~records[order[0].index()].key_and_no_event;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const SortRecord<Cargo> record = records[order[i].index()];
    const Key key = record.key_and_no_event;
    store(begin + i, top_bit | key >> 1, Cargo{record.cargo},
          static_cast<Mark>((~key & kEvent) | ((key ^ previous) > 1 ? kNewValue : 0)));
    previous = key;
  }
}

template <class Cargo>
class CacheSorter {
 public:
  // As sort_records, for up to kFitsInCache rows. Events are put first, and the sort is stable.
  template <class Load, class Store>
  void sort(const Column& column, const Load& load, const Store store) {
    const std::size_t rows = column.size();
    Key* const given = keys_.at_least(2 * rows);
    Key* const keys = given + rows;
    Cargo* const cargo = cargo_.at_least(rows);
    Flag* const event = events_.at_least(rows);
    Row* const source = sources_.at_least(rows);
    std::fill_n(event, rows, Flag{0});
    column.load(0, rows, given);
    for_each_batch({0, rows}, [&](std::size_t begin, std::size_t size) {
      load(begin, size, cargo + begin, event + begin);
    });

    std::size_t next_event = 0;
    std::size_t next_other = rows - std::count(event, event + rows, Flag{0});
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t other = !event[i];
      const std::size_t at = next_event + other * (next_other - next_event);
      next_other += other;
      next_event += 1 - other;
      keys[at] = given[i];
      source[at] = static_cast<Row>(i);
    }
    std::size_t position = 0;
    Key previous = 0;
    for (const auto item : sorter_.order(std::span(keys, rows))) {
      const Key key = keys[item.index()];
      const bool is_new = key != previous || position == 0;
      store(position++, key, cargo[source[item.index()]],
            static_cast<Mark>((item.index() < next_event) * kEvent | is_new * kNewValue));
      previous = key;
    }
  }

 private:
  BucketSorter sorter_;
  Buffer<Key> keys_;
  Buffer<Cargo> cargo_;
  Buffer<Flag> events_;
  Buffer<Row> sources_;
};

// Orders the rows by ascending key, events first among equals.
//
// load(begin, size, cargo, event) fills in a batch of rows; `event` starts out as zeros. Only after
// the last load does store(position, key, cargo, mark) take each row, so it may overwrite them.
template <class Cargo, class Load, class Store>
void sort_records(const Column& column, const Load& load, const Store& store, Workers& workers) {
  if (column.size() <= kFitsInCache) return CacheSorter<Cargo>().sort(column, load, store);
  using Record = SortRecord<Cargo>;
  static_assert(sizeof(Record) == sizeof(Key) + sizeof(Cargo));
  const std::vector<Range> chunks = split_rows(column.size());
  Partition partition(column, chunks, workers);
  const Buffer<Record> records(column.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::vector<Row> slots = partition.first_slots(chunk);
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
      Key keys[kBatch];
      Cargo cargo[kBatch];
      Flag event[kBatch] = {};
      column.load(begin, size, keys);
      load(begin, size, cargo, event);
      append_batch(records.data(), slots.data(), partition.bucket_of_row() + begin, size,
                   [&](std::size_t i) { return Record{keys[i] << 1 | !event[i], cargo[i]}; });
    });
  });
  partition.forget_rows();

  PerWorker<BucketSorter> sorters(workers);
  workers.for_each(partition.buckets(), [&](std::size_t bucket, unsigned worker) {
    const auto [begin, end] = partition.slots(bucket);
    if (begin == end) return;
    const auto mine = records.span().subspan(begin, end - begin);
    if (partition.holds_one_key(bucket)) {
      store_events_first<Cargo>(mine, begin, partition.bounds(bucket).least, store);
    } else {
      store_in_order<Cargo>(mine, begin, partition.bounds(bucket), sorters[worker], store);
    }
  });
}

}  // namespace concordant
