// The first half of every sort: rows go to ordered buckets that each fit in cache.
//
// Bucket limits come from a sample: EvenCuts if those fit it, and otherwise its quantiles, so that
// crowded values and outliers cost little extra.
// Equal keys share a bucket, a very common key has one to itself, and no bucket spans kMiddleKey.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/workers.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/column.hpp"

namespace concordant {

// A power of two. More output streams than this would overflow the cache. Tests lower it to get
// the large buckets of a billion rows from a small input.
inline std::atomic<std::size_t> max_buckets{2048};

class Partition {
 public:
  // `chunks` cover the rows in order.
  Partition(const Column& column, std::span<const Range> chunks, Workers& workers);

  std::size_t buckets() const { return lowest_.size(); }
  Range slots(std::size_t bucket) const { return {starts_[bucket], starts_[bucket + 1]}; }
  KeyBounds bounds(std::size_t bucket) const {
    return {lowest_[bucket], lowest_[(bucket + 1) % buckets()] - 1};
  }
  bool holds_one_key(std::size_t bucket) const {
    return bounds(bucket).least == bounds(bucket).most;
  }
  const std::uint16_t* bucket_of_row() const { return bucket_of_row_.data(); }

  // A chunk's first slot in each bucket. Handing slots out in row order keeps the sort stable.
  std::vector<Row> first_slots(std::size_t chunk) const {
    const Row* first = first_slots_.data() + chunk * buckets();
    return {first, first + buckets()};
  }

  void forget_rows() { bucket_of_row_ = {}; }

 private:
  std::vector<Key> lowest_;
  std::vector<Row> starts_;
  std::vector<Row> first_slots_;
  Buffer<std::uint16_t> bucket_of_row_;
};

// Stores a record in its bucket's next slot. Hardware prefetchers cannot follow so many streams.
template <class Record>
CONCORDANT_INLINE void append(Record* records, Row& slot, const Record& record) {
  Record* place = records + slot++;
#ifdef CONCORDANT_AVX2
  // Another core may hold the line. Compilers emit this only if told that the processor has it,
  // though those without it do nothing.
  asm("prefetchw 64(%0)" : : "r"(place));
#else
  prefetch_next_line(place);
#endif
  *place = record;
}

// As `append` for a batch of rows, which is quicker than one by one.
template <class Record, class RecordAt>
CONCORDANT_INLINE void append_batch(Record* records, Row* slots, const std::uint16_t* buckets,
                                    std::size_t size, const RecordAt record_at) {
  Row places[kBatch];
  in_groups(
      size, [=](std::size_t i) { return buckets[i]; },
      [=, &places](std::size_t i, std::size_t bucket) { places[i] = slots[bucket]++; });
  in_groups(
      size, [&places](std::size_t i) { return places[i]; },
      [=](std::size_t i, Row place) { append(records, place, record_at(i)); });
}

}  // namespace concordant
