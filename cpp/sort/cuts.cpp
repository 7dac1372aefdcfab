#include "sort/cuts.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "sort/bucket_sorter.hpp"

namespace concordant {
namespace {

constexpr Key kHighestKey = ~Key{0};

class KeySet {
 public:
  std::size_t size() const { return keys_.size(); }
  const std::vector<Key>& keys() const { return keys_; }

  void insert(const Key* keys, std::size_t count) {
    if (4 * (size() + count) > slots_.size()) grow(4 * (size() + count));
    const Key* slots = slots_.data();
    for (const Key key : std::span(keys, count)) {
      const Key* near = slots + home(key);
      if (!((near[0] == key) | (near[1] == key)) || key == kFree) [[unlikely]] {
        add(key);
      }
    }
  }

 private:
  static constexpr Key kFree = 0;

  // One multiplication would leave whole days, as floats, in clumps.
  std::size_t home(Key key) const {
    constexpr Key kOdd = 0x9e3779b97f4a7c15u;
    const Key mixed = (key ^ key >> 32) * kOdd;
    return (mixed ^ mixed >> 32) * kOdd >> shift_;
  }

  void add(Key key) {
    if (key == kFree) {
      if (!std::exchange(has_free_key_, true)) keys_.push_back(key);
      return;
    }
    std::size_t at = home(key);
    while (slots_[at] != key && slots_[at] != kFree) at = (at + 1) % slots_.size();
    if (std::exchange(slots_[at], key) == kFree) keys_.push_back(key);
  }

  void grow(std::size_t least) {
    const std::size_t homes = 2 * std::bit_ceil(least);
    slots_.assign(homes + 1, kFree);
    shift_ = 64 - std::countr_zero(homes);
    has_free_key_ = false;
    for (const Key key : std::exchange(keys_, {})) add(key);
  }

  std::vector<Key> slots_, keys_;
  int shift_ = 0;
  bool has_free_key_ = false;
};

// Writes the keys of the rows that count, and returns their number.
std::size_t load_some(const SomeRows& some, std::size_t begin, std::size_t size, Key* keys) {
  if (!some.flags) {
    some.column.load(begin, size, keys);
    return size;
  }
  Row rows[kBatch];
  const auto counts = [flags = some.flags](std::size_t row) { return flags[row] != 0; };
  const std::span<const Row> counted = rows_where(begin, size, counts, rows);
  some.column.gather(counted, keys);
  return counted.size();
}

// Among so many draws from `most` values, 32 are expected to repeat an earlier one.
bool surely_more_than(const SomeRows& some, std::size_t most) {
  const auto enough = static_cast<std::size_t>(8 * std::sqrt(static_cast<double>(most)));
  const std::size_t rows = some.column.size();
  KeySet seen;
  std::size_t drawn = 0, row = 0;
  for (; row < rows && drawn < enough; row += kBatch) {
    Key keys[kBatch];
    const std::size_t count = load_some(some, row, std::min(kBatch, rows - row), keys);
    seen.insert(keys, count);
    drawn += count;
    if (drawn - seen.size() >= 8) return false;
  }
  return row < rows && drawn * rows / row > most;
}

double value_of(Key key, NumberKind kind) {
  if (kind == NumberKind::kFloat) return to_double(key);
  if (kind == NumberKind::kUnsigned) return static_cast<double>(key);
  return static_cast<double>(static_cast<std::int64_t>(key ^ kMiddleKey));
}

}  // namespace

std::optional<std::vector<Key>> distinct_keys(std::span<const SomeRows> columns, std::size_t most,
                                              Workers& workers) {
  PerWorker<KeySet> sets(workers);
  std::atomic<bool> are_too_many{false};
  for (const SomeRows& some : columns) {
    if (surely_more_than(some, most)) return {};
    const std::vector<Range> chunks = split_rows(some.column.size());
    workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned worker) {
      for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
        if (are_too_many.load(std::memory_order_relaxed)) return;
        Key keys[kBatch];
        sets[worker].insert(keys, load_some(some, begin, size, keys));
        if (sets[worker].size() > most) are_too_many.store(true, std::memory_order_relaxed);
      });
    });
  }
  for (unsigned worker = 1; worker < workers.count() && !are_too_many; ++worker) {
    const std::vector<Key>& keys = sets[worker].keys();
    for_each_batch({0, keys.size()}, [&](std::size_t begin, std::size_t size) {
      sets[0].insert(&keys[begin], size);
    });
    are_too_many = sets[0].size() > most;
  }
  if (are_too_many) return {};

  const std::vector<Key>& keys = sets[0].keys();
  std::vector<Key> ascending;
  ascending.reserve(keys.size() + 2);
  BucketSorter sorter;
  for (const auto item : sorter.order(std::span(keys))) ascending.push_back(keys[item.index()]);
  return ascending;
}

Cuts::Cuts(std::vector<Key> ascending, NumberKind kind) : kind_(kind), keys_(std::move(ascending)) {
  const std::size_t count = keys_.size(), cells = std::max<std::size_t>(8 * count, 2048);
  if (count > 0) {
    // A far outlier, such as a code for "never", would crowd all other cuts into one cell.
    const auto value = [&](std::size_t index) { return value_of(keys_[index], kind); };
    const double low = value(count / 16), high = value(count - 1 - count / 16);
    origin_ = std::max(value(0), low - (high - low));
    const double range = std::min(value(count - 1), high + (high - low)) - origin_;
    scale_ = range > 0 && std::isfinite(range) ? static_cast<double>(cells - 1) / range : 0;
  }
  last_cell_ = static_cast<double>(cells - 1);
  cuts_before_.reserve(cells + 1);
  for (std::size_t cut = 0; cut < count; ++cut) {
    const std::size_t cell = cell_of(value_of(keys_[cut], kind));
    if (cell >= cuts_before_.size()) cuts_before_.resize(cell + 1, static_cast<Row>(cut));
  }
  cuts_before_.resize(cells + 1, static_cast<Row>(count));
  keys_.insert(keys_.end(), kSentinels, kHighestKey);
}

void Cuts::find_codes(const Column& column, std::size_t begin, std::size_t count,
                      Row* codes) const {
  Key keys[kBatch];
  std::int32_t cells[kBatch];
  column.visit([&](const auto* all) {
    vectorised([&keys, &cells, count, values = all + begin, this] {
      const Cuts& grid = *this;
      for (std::size_t i = 0, size = count; i < size; ++i) {
        const auto value = values[i];
        keys[i] = to_key(value);
        cells[i] = grid.cell_of(static_cast<double>(value));
      }
    });
  });
  refine({keys, count}, cells, codes);
}

void Cuts::find_codes(std::span<const Key> keys, Row* codes) const {
  std::int32_t cells[kBatch];
  vectorised([&cells, keys, kind = kind_, this] {
    for (std::size_t i = 0; i < keys.size(); ++i) cells[i] = cell_of(value_of(keys[i], kind));
  });
  refine(keys, cells, codes);
}

void Cuts::refine(std::span<const Key> keys, const std::int32_t* cells, Row* codes) const {
  const Key* cuts = keys_.data();
  const Row* before = cuts_before_.data();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Key key = keys[i];
    const std::size_t first = before[cells[i]];
    std::size_t code = first + (cuts[first] <= key);
    if (cuts[first + 1] <= key) [[unlikely]] {
      code = std::upper_bound(cuts + first, cuts + before[cells[i] + 1], key) - cuts;
    }
    codes[i] = static_cast<Row>(code);
  }
}

void count_before(const Column& ascending, const Column& values, bool or_equal, Row* counts) {
  // A cut one key higher lies up to just the values that it was below.
  std::vector<Key> limits(ascending.size());
  ascending.load(0, limits.size(), limits.data());
  if (!or_equal) {
    std::erase(limits, kHighestKey);
    for (Key& limit : limits) ++limit;
  }
  const Cuts cuts(std::move(limits), values.kind());
  for_each_batch({0, values.size()}, [&](std::size_t begin, std::size_t size) {
    cuts.find_codes(values, begin, size, counts + begin);
  });
}

}  // namespace concordant
