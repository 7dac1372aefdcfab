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
    for_each_batch({0, count}, [&](std::size_t begin, std::size_t more) {
      if (4 * (size() + more) > slots_.size()) grow(4 * (size() + more));
      const Key* slots = slots_.data();
      for (const Key key : std::span(keys + begin, more)) {
        const Key* near = slots + home(key);
        if (!((near[0] == key) | (near[1] == key)) || key == kFree) [[unlikely]] {
          add(key);
        }
      }
    });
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

// Events are rare, and their times are fetched quickly only if many are asked for at once.
constexpr std::size_t kRowsAtOnce = 8 * kBatch;

// Writes the keys of the rows that count, and returns their number.
std::size_t load_some(const SomeRows& some, std::size_t begin, std::size_t size, Key* keys) {
  if (!some.flags) {
    some.column.load(begin, size, keys);
    return size;
  }
  Row rows[kRowsAtOnce];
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

// An integer's halves become doubles by their bits, since AVX2 cannot convert 64-bit integers.
CONCORDANT_INLINE double integer_value(Key key, double offset) {
  const double high = std::bit_cast<double>(key >> 32 | std::bit_cast<Key>(0x1p84)) - 0x1p84;
  const double low =
      std::bit_cast<double>((key & 0xffffffff) | std::bit_cast<Key>(0x1p52)) - 0x1p52;
  return (high - offset) + low;
}

CONCORDANT_INLINE double value_of(Key key, NumberKind kind) {
  if (kind == NumberKind::kFloat) return to_double(key);
  return integer_value(key, kind == NumberKind::kSigned ? 0x1p63 : 0);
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
      for (auto [begin, end] = chunks[chunk]; begin < end && !are_too_many; begin += kRowsAtOnce) {
        Key keys[kRowsAtOnce];
        sets[worker].insert(keys, load_some(some, begin, std::min(kRowsAtOnce, end - begin), keys));
        if (sets[worker].size() > most) are_too_many = true;
      }
    });
  }
  for (unsigned worker = 1; worker < workers.count() && !are_too_many; ++worker) {
    const std::vector<Key>& keys = sets[worker].keys();
    sets[0].insert(keys.data(), keys.size());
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
  const std::size_t count = keys_.size(), cells = std::max<std::size_t>(4 * count, 2048);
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
  column.load(begin, count, keys);
  find_codes({keys, count}, codes);
}

void Cuts::find_codes(std::span<const Key> keys, Row* codes) const {
  std::int32_t cells[kBatch];
  vectorised([&cells, keys, this] {
    const auto find = [&](NumberKind kind) {
      for (std::size_t i = 0; i < keys.size(); ++i) cells[i] = cell_of(value_of(keys[i], kind));
    };
    // With the kind a constant, the loop over floats vectorises.
    kind_ == NumberKind::kFloat ? find(NumberKind::kFloat) : find(kind_);
  });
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
