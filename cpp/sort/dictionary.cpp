#include "sort/dictionary.hpp"

#include <algorithm>
#include <atomic>

namespace concordant {

bool Dictionary::insert(const Key* keys, std::size_t count) {
  slots_.resize(kSlots);
  for (std::size_t i = 0; i < count; ++i) {
    Slot& slot = slots_[find(keys[i])];
    if (slot.used) [[likely]] {
      continue;
    }
    if (size() == kMaxKeys) return false;
    slot = {.key = keys[i], .used = true};
    keys_.push_back(keys[i]);
  }
  return true;
}

bool Dictionary::insert(const Column& column, Range rows) {
  bool fits = true;
  for_each_batch(rows, [&](std::size_t begin, std::size_t size) {
    if (!fits) return;
    Key keys[kBatch];
    column.load(begin, size, keys);
    fits = insert(keys, size);
  });
  return fits;
}

std::optional<Dictionary> Dictionary::of(const Column& column, Workers& workers) {
  // Continuous data fail on a scattered sample, or else on the first rows, before any thread
  // starts. Among kMaxKeys values, such a sample would all but surely hold a repeat.
  Key sample[kBatch];
  for (std::size_t i = 0; i < kBatch; ++i)
    sample[i] = column[i * (i + 1) * (column.size() - 1) / (kBatch * kBatch)];
  std::sort(sample, sample + kBatch);
  if (std::adjacent_find(sample, sample + kBatch) == sample + kBatch) return {};
  Dictionary all;
  if (!all.insert(column, {0, std::min(column.size(), 2 * kMaxKeys)})) return {};

  const std::vector<Range> chunks = split_rows(column.size());
  PerWorker<Dictionary> found(workers);
  std::atomic<bool> fits{true};
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned worker) {
    if (fits && !found[worker].insert(column, chunks[chunk])) fits = false;
  });
  for (unsigned worker = 0; fits && worker < workers.count(); ++worker) {
    fits = all.insert(found[worker].keys_.data(), found[worker].size());
  }
  if (!fits) return {};

  std::sort(all.keys_.begin(), all.keys_.end());
  for (std::uint32_t rank = 0; rank < all.size(); ++rank) {
    all.slots_[all.find(all.keys_[rank])].rank = rank;
  }
  return all;
}

}  // namespace concordant
