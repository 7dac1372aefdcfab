#include "sort/labels.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "base/buffer.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/cuts.hpp"
#include "sort/sort.hpp"

namespace concordant {
namespace {

constexpr Row kNoRow = std::numeric_limits<Row>::max();
constexpr std::size_t kRowsPerHashedLabel = 16;
constexpr std::size_t kMostHashedLabels = 1 << 15;

KeyBounds bounds_of(const Column& labels, Workers& workers) {
  const std::vector<Range> chunks = split_rows(labels.size());
  std::vector<KeyBounds> found(chunks.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    Key least = ~Key{0};
    Key most = 0;
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
      Key keys[kBatch];
      labels.load(begin, size, keys);
      for (std::size_t i = 0; i < size; ++i) {
        least = std::min(least, keys[i]);
        most = std::max(most, keys[i]);
      }
    });
    found[chunk] = {least, most};
  });
  KeyBounds all = found[0];
  for (const auto [least, most] : found) {
    all = {std::min(all.least, least), std::max(all.most, most)};
  }
  return all;
}

// find_slots(begin, size, slots) gives rows slots that ascend with their keys. Some may stay
// unused.
template <class FindSlots>
std::vector<Row> number_by_slot(const Column& labels, std::size_t slots,
                                const FindSlots& find_slots, Row* codes, Workers& workers) {
  // Any row of a label will do, so threads need not agree on which.
  const Buffer<std::atomic<Row>> row_of_slot(slots);
  for (auto& row : row_of_slot.span()) row.store(kNoRow, std::memory_order_relaxed);
  for_each_chunk(labels.size(), workers, [&](Range rows) {
    for_each_batch(rows, [&](std::size_t begin, std::size_t size) {
      find_slots(begin, size, codes + begin);
      for (std::size_t i = begin; i < begin + size; ++i) {
        std::atomic<Row>& row = row_of_slot[codes[i]];
        if (row.load(std::memory_order_relaxed) != kNoRow) continue;
        row.store(static_cast<Row>(i), std::memory_order_relaxed);
      }
    });
  });

  std::vector<Row> examples;
  const Buffer<Row> code_of_slot(slots);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    code_of_slot[slot] = static_cast<Row>(examples.size());
    const Row row = row_of_slot[slot].load(std::memory_order_relaxed);
    if (row != kNoRow) examples.push_back(row);
  }
  if (examples.size() == slots) return examples;
  for_each_chunk(labels.size(), workers, [&](Range rows) {
    for (std::size_t i = rows.begin; i < rows.end; ++i) codes[i] = code_of_slot[codes[i]];
  });
  return examples;
}

std::vector<Row> number_by_sorting(const Column& labels, Row* codes, Workers& workers) {
  const Buffer<Row> order(labels.size());
  const Buffer<Mark> marks(labels.size());
  sort_rows(labels, {}, order.data(), marks.data(), workers);
  std::vector<Row> examples;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (marks[i] & kNewValue) examples.push_back(order[i]);
    codes[order[i]] = static_cast<Row>(examples.size() - 1);
  }
  return examples;
}

}  // namespace

std::vector<Row> number_labels(const Column& labels, Row* codes, Workers& workers) {
  if (labels.size() == 0) return {};
  const KeyBounds bounds = bounds_of(labels, workers);
  if (const Key last = bounds.most - bounds.least; last < 2 * labels.size()) {
    const auto offsets = [&, last](std::size_t begin, std::size_t size, Row* slots) {
      Key keys[kBatch];
      labels.load(begin, size, keys);
      for (std::size_t i = 0; i < size; ++i) {
        slots[i] = static_cast<Row>(std::min(keys[i] - bounds.least, last));
      }
    };
    return number_by_slot(labels, last + 1, offsets, codes, workers);
  }
  const SomeRows all[] = {{labels}};
  const std::size_t most = std::min(labels.size() / kRowsPerHashedLabel, kMostHashedLabels);
  if (auto known =
          labels.size() > kFitsInCache ? distinct_keys(all, most, workers) : std::nullopt) {
    const Cuts cuts(std::move(*known), labels.kind());
    const auto ranks = [&](std::size_t begin, std::size_t size, Row* slots) {
      cuts.find_codes(labels, begin, size, slots);
    };
    return number_by_slot(labels, cuts.size() + 1, ranks, codes, workers);
  }
  return number_by_sorting(labels, codes, workers);
}

}  // namespace concordant
