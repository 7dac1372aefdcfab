#include "timeline/arrange.hpp"

#include <algorithm>
#include <numeric>

#include "base/buffer.hpp"
#include "sort/sort_records.hpp"

namespace concordant {
namespace {

constexpr Mark kKindOfRow = kEvent | kCompeting | kEntry;

// What travels with a key. It and the items are staged in the output arrays, then sorted in place.
struct Item {
  Row index;
  Mark mark;
};

template <class ValueOf>
auto store_to(SortedColumn columns, const ValueOf value_of) {
  return [=](std::size_t position, Key key, Item item, Mark mark) {
    columns.values[position] = value_of(key);
    columns.order[position] = item.index;
    columns.marks[position] = (item.mark & kKindOfRow) | (mark & kNewValue);
  };
}

// Sorts each range of the keys. item_at(position) is what travels with one.
template <class ItemAt, class Store>
void sort_ranges(const Key* keys, std::span<const Row> bounds, const ItemAt item_at,
                 const Store store, Workers& workers) {
  PerWorker<CacheSorter<Item>> sorters(workers);
  for_each_block(bounds, workers, [&](Range strata, Workers& task_workers, unsigned worker) {
    for (std::size_t s = strata.begin; s < strata.end; ++s) {
      const Range range{bounds[s], bounds[s + 1]};
      const auto load = [=](std::size_t begin, std::size_t size, Item* items, Flag* events) {
        for (std::size_t i = 0, p = range.begin + begin; i < size; ++i, ++p) {
          const Item item = item_at(p);
          items[i] = item;
          events[i] = is_event(item.mark);
        }
      };
      const auto store_in_range = [=](std::size_t at, Key key, Item item, Mark mark) {
        store(range.begin + at, key, item, mark);
      };
      const std::span<const Key> some(keys + range.begin, range.size());
      if (range.size() <= kFitsInCache) {
        sorters[worker].sort(some, load, store_in_range);  // Reuses the last stratum's memory.
      } else {
        sort_records<Item>(some, load, store_in_range, task_workers);
      }
    }
  });
}

// A row's time, and with delayed entry its entry as well.
#pragma pack(push, 4)
template <std::size_t kEnds>
struct FollowUp {
  Key ends[kEnds];
  Item item;
};
#pragma pack(pop)

Item item_of(const OutcomeColumns& outcome, std::size_t row) {
  const bool competing = outcome.competing && outcome.competing[row] != 0;
  return {static_cast<Row>(row),
          static_cast<Mark>((outcome.event[row] != 0) * kEvent | competing * kCompeting)};
}

template <std::size_t kEnds>
void load_rows(const OutcomeColumns& outcome, std::size_t begin, std::size_t size,
               FollowUp<kEnds>* rows) {
  Key keys[kBatch];
  for (std::size_t end = 0; end < kEnds; ++end) {
    (end == 0 ? outcome.time : *outcome.entry).load(begin, size, keys);
    for (std::size_t i = 0; i < size; ++i) rows[i].ends[end] = keys[i];
  }
  const OutcomeColumns given = outcome;
  for (std::size_t i = 0; i < size; ++i) rows[i].item = item_of(given, begin + i);
}

// Puts the rows in their strata, not yet in time order.
template <std::size_t kEnds>
void stage(const OutcomeColumns& outcome, SortedColumn out, std::span<Row> bounds,
           Workers& workers) {
  const auto put = [=](std::size_t place, const FollowUp<kEnds>& row) {
    for (std::size_t end = 0; end < kEnds; ++end) {
      out.values[kEnds * place + end] = row.ends[end];
      out.order[kEnds * place + end] = row.item.index;
      out.marks[kEnds * place + end] = end == 0 ? row.item.mark : kEntry;
    }
  };
  const std::size_t rows = outcome.time.size();
  std::fill(bounds.begin(), bounds.end(), static_cast<Row>(kEnds * rows));
  if (!outcome.strata) {
    bounds[0] = 0;
    return for_each_chunk(rows, workers, [&](Range chunk) {
      for_each_batch(chunk, [&, put](std::size_t begin, std::size_t size) {
        FollowUp<kEnds> batch[kBatch];
        load_rows(outcome, begin, size, batch);
        for (std::size_t i = 0; i < size; ++i) put(begin + i, batch[i]);
      });
    });
  }

  const auto load = [&](std::size_t begin, std::size_t size, FollowUp<kEnds>* batch, Flag*) {
    load_rows(outcome, begin, size, batch);
  };
  const auto store = [=](std::size_t place, Key key, const FollowUp<kEnds>& row, Mark mark) {
    put(place, row);
    if (mark & kNewValue) bounds[key ^ kMiddleKey] = static_cast<Row>(kEnds * place);
  };
  const std::span codes(reinterpret_cast<const std::int32_t*>(outcome.strata), rows);
  sort_records<FollowUp<kEnds>>(codes, load, store, workers);
  // An empty stratum begins where the next one does.
  for (std::size_t s = bounds.size() - 1; s-- > 0;) bounds[s] = std::min(bounds[s], bounds[s + 1]);
}

}  // namespace

void sort_outcome(const OutcomeColumns& outcome, SortedColumn out, std::span<Row> bounds,
                  Workers& workers) {
  const auto store =
      store_to(out, [kind = outcome.time.kind()](Key key) { return number_bits(key, kind); });
  if (outcome.entry || outcome.strata) {
    (outcome.entry ? stage<2> : stage<1>)(outcome, out, bounds, workers);
    const auto staged = [out](std::size_t p) { return Item{out.order[p], out.marks[p]}; };
    return sort_ranges(out.values, bounds, staged, store, workers);
  }
  const auto load = [&](std::size_t begin, std::size_t size, Item* items, Flag* events) {
    const OutcomeColumns given = outcome;
    for (std::size_t i = 0; i < size; ++i) {
      const Item item = item_of(given, begin + i);
      items[i] = item;
      events[i] = is_event(item.mark);
    }
  };
  sort_records<Item>(outcome.time, load, store, workers);
  bounds[0] = 0;
  bounds[1] = static_cast<Row>(outcome.time.size());
}

void sort_by_marker(const Key* keys, Key flip, NumberKind kind, std::span<const Row> bounds,
                    SortedColumn out, Workers& workers) {
  const auto position = [](std::size_t p) { return Item{static_cast<Row>(p), 0}; };
  const auto as_given = [=](Key key) { return number_bits(key ^ flip, kind); };
  sort_ranges(keys, bounds, position, store_to(out, as_given), workers);
}

void find_other_ends(const SortedSample& sample, Row* other_end, Workers& workers) {
  const Buffer<Row> ends(2 * sample.rows);
  const auto end_of = [&](std::size_t p, bool entry) -> Row& {
    return ends[2 * std::size_t{sample.order[p]} + entry];
  };
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
      end_of(p, is_entry(sample.marks[p])) = static_cast<Row>(p);
    }
  });
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
      other_end[p] = end_of(p, !is_entry(sample.marks[p]));
    }
  });
}

std::size_t first_after(const Column& time, Range positions, Key limit, bool before) {
  auto [low, high] = positions;
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (before ? time[middle] < limit : time[middle] <= limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace concordant
