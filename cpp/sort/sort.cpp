#include "sort/sort.hpp"

#include <numeric>

#include "base/buffer.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

// A bucket's keys agree in their top bit, so shifting it out makes room for "censored" below.
#pragma pack(push, 4)
template <class Cargo>
struct Record {
  Key key_and_censored;
  Cargo cargo;
};
#pragma pack(pop)

// A bucket with one key may hold most of the rows, so it streams through without working space.
template <class Cargo>
void put_events_first(std::span<const Record<Cargo>> records, Cargo* sorted, Mark* marks) {
  std::size_t events = 0;
  for (const auto& record : records) events += ~record.key_and_censored & 1;
  std::size_t next_event = 0;
  std::size_t next_censored = events;
  for (const auto& record : records) {
    const std::size_t censored = record.key_and_censored & 1;
    sorted[next_event + censored * (next_censored - next_event)] = record.cargo;
    next_censored += censored;
    next_event += 1 - censored;
  }
  std::fill(marks, marks + events, kEvent);
  std::fill(marks + events, marks + records.size(), Mark{0});
}

template <class Cargo>
void sort_bucket(std::span<const Record<Cargo>> records, KeyBounds bounds, BucketSorter& sorter,
                 Cargo* sorted, Mark* marks) {
  const auto order = sorter.order(records, {bounds.least << 1, bounds.most << 1 | 1});
  Key previous = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Record<Cargo> record = records[order[i].index()];
    const Key key = record.key_and_censored;
    sorted[i] = record.cargo;
    marks[i] = static_cast<Mark>((~key & kEvent) | ((key ^ previous) > 1 ? kNewValue : 0));
    previous = key;
  }
}

template <class Cargo, class LoadCargo>
void sort(const Column& column, std::span<const Flag> event, const LoadCargo& load_cargo,
          Cargo* sorted, Mark* marks, Workers& workers) {
  const std::vector<Range> chunks = split_rows(column.size());
  Partition partition(column, chunks, workers);
  const Buffer<Record<Cargo>> records(column.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::vector<Row> slots = partition.first_slots(chunk);
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
      Key keys[kBatch];
      Cargo cargo[kBatch];
      column.load(begin, size, keys);
      load_cargo(begin, size, cargo);
      const std::uint16_t* buckets = partition.bucket_of_row() + begin;
      const Flag* events = event.data() + begin;
      for (std::size_t i = 0; i < size; ++i) {
        append(records.data(), slots[buckets[i]], {keys[i] << 1 | !events[i], cargo[i]});
      }
    });
  });
  partition.forget_rows();

  PerWorker<BucketSorter> sorters(workers);
  workers.for_each(partition.buckets(), [&](std::size_t bucket, unsigned worker) {
    const auto [begin, end] = partition.slots(bucket);
    if (begin == end) return;
    const auto mine = records.span().subspan(begin, end - begin);
    if (partition.holds_one_key(bucket)) {
      put_events_first<Cargo>(mine, sorted + begin, marks + begin);
    } else {
      sort_bucket<Cargo>(mine, partition.bounds(bucket), sorters[worker], sorted + begin,
                         marks + begin);
    }
    marks[begin] |= kNewValue;
  });
}

}  // namespace

void sort_rows(const Column& keys, std::span<const Flag> event, Row* order, Mark* marks,
               Workers& workers) {
  const auto number_rows = [](std::size_t begin, std::size_t size, Row* rows) {
    std::iota(rows, rows + size, static_cast<Row>(begin));
  };
  sort(keys, event, number_rows, order, marks, workers);
}

void sort_carrying(const Column& keys, std::span<const Flag> event, const Column& cargo,
                   Key* sorted_cargo, Mark* marks, Workers& workers) {
  const auto load = [&](std::size_t begin, std::size_t size, Key* out) {
    cargo.load(begin, size, out);
  };
  sort(keys, event, load, sorted_cargo, marks, workers);
}

}  // namespace concordant
