// The second half of every sort: a stable sort of one bucket, in cache.
//
// Two radix passes on the leading bits in which the keys differ settle nearly every row. The few
// that still agree are sorted again on their own range, so skew adds passes but never n^2 work.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "base/buffer.hpp"
#include "sort/column.hpp"

namespace concordant {

struct KeyBounds {
  Key least = 0;
  Key most = ~Key{0};
};

inline constexpr std::size_t kFitsInCache = 1 << 13;

class BucketSorter {
 public:
  // A record's index, under the key prefix that it was last sorted by.
  struct Item {
    std::uint64_t bits;
    Row index() const { return static_cast<Row>(bits); }
    std::uint64_t prefix() const { return bits >> 32; }
  };

  // The records by ascending key, valid until the next call. Each record begins with its key.
  template <class Record>
  std::span<const Item> order(std::span<Record> records, KeyBounds bounds) {
    keys_ = {reinterpret_cast<const char*>(records.data()), sizeof(Record)};
    return sort(records.size(), bounds);
  }

  // As above, for keys of which nothing is known, such as a whole small column.
  template <class Record>
  std::span<const Item> order(std::span<Record> records) {
    keys_ = {reinterpret_cast<const char*>(records.data()), sizeof(Record)};
    return sort(records.size());
  }

  // False if the last call's keys were all different.
  bool may_have_ties() const { return may_have_ties_; }

 private:
  struct Keys {
    const char* first;
    std::size_t stride;
    Key operator[](std::size_t index) const {
      Key key;
      std::memcpy(&key, first + index * stride, sizeof key);
      return key;
    }
  };

  KeyBounds bounds_of_keys(std::size_t count) const;
  std::span<const Item> sort(std::size_t size);
  std::span<const Item> sort(std::size_t size, KeyBounds bounds);
  template <class IndexAt, class Squeeze>
  void radix_sort(std::span<Item> items, KeyBounds bounds, IndexAt index_at, Squeeze squeeze);
  void refine(std::span<Item> items);

  Keys keys_{};
  Buffer<Item> items_;
  Buffer<Item> halfway_;
  bool may_have_ties_ = false;
};

}  // namespace concordant
