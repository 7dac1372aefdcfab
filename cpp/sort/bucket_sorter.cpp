#include "sort/bucket_sorter.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <type_traits>

namespace concordant {
namespace {

using Item = BucketSorter::Item;

constexpr std::size_t kInsertionLimit = 24;
constexpr int kMaxDigitBits = 11;

template <class Digit>
CONCORDANT_INLINE void distribute(const Item* from, std::size_t count, Row* slots, Item* to,
                                  Digit digit) {
  const auto find = [=](std::size_t i) { return slots[digit(from[i])]++; };
  in_groups(count, find, [=](std::size_t i, Row slot) { to[slot] = from[i]; });
}

// Fills `items` from item_at(i) and sorts them by the two digits of their prefixes.
template <class ItemAt>
CONCORDANT_INLINE void radix_passes(std::span<Item> items, Item* halfway, int digit_bits,
                                    ItemAt item_at) {
  const std::size_t digits = std::size_t{1} << digit_bits;
  const auto low_digit = [=](Item item) { return item.prefix() & (digits - 1); };
  // The mask keeps a key outside its bounds, from a column rewritten meanwhile, within the table.
  const auto high_digit = [=](Item item) { return (item.prefix() >> digit_bits) & (digits - 1); };
  Row low[1 << kMaxDigitBits];
  Row high[1 << kMaxDigitBits];
  std::fill_n(low, digits, 0);
  std::fill_n(high, digits, 0);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = item_at(i);
  in_groups(
      items.size(), [=](std::size_t i) { return items[i]; },
      [&](std::size_t, Item item) {
        ++low[low_digit(item)];
        ++high[high_digit(item)];
      });
  Row low_slot = 0;
  Row high_slot = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    const Row low_count = low[digit];
    const Row high_count = high[digit];
    low[digit] = low_slot;
    high[digit] = high_slot;
    low_slot += low_count;
    high_slot += high_count;
  }
  distribute(items.data(), items.size(), low, halfway, low_digit);
  distribute(halfway, items.size(), high, items.data(), high_digit);
}

}  // namespace

// `squeeze` maps keys into `bounds`, and may merge neighbours but not reorder them.
template <class IndexAt, class Squeeze>
void BucketSorter::radix_sort(std::span<Item> items, KeyBounds bounds, IndexAt index_at,
                              Squeeze squeeze) {
  constexpr bool kExact = std::is_same_v<Squeeze, std::identity>;
  const auto width = [](std::uint64_t value) { return static_cast<int>(std::bit_width(value)); };
  const int digit_bits = std::clamp(width(items.size()) - (kExact ? 2 : 0), 4, kMaxDigitBits);
  const int dropped = std::max(0, width(bounds.most - bounds.least) - 2 * digit_bits);
  vectorised([&] {
    radix_passes(items, halfway_.data(), digit_bits, [=, keys = keys_](std::size_t i) {
      return Item{(squeeze(keys[index_at(i)]) - bounds.least) >> dropped << 32 | index_at(i)};
    });
  });
  if (dropped == 0 && kExact) {
    may_have_ties_ = true;
    return;
  }
  for (std::size_t at = 1; at < items.size(); ++at) {
    if (items[at].prefix() != items[at - 1].prefix()) [[likely]] {
      continue;
    }
    const std::size_t first = at - 1;
    while (at < items.size() && items[at].prefix() == items[first].prefix()) ++at;
    refine(items.subspan(first, at - first));
  }
}

void BucketSorter::refine(std::span<Item> items) {
  const auto key = [keys = keys_](Item item) { return keys[item.index()]; };
  if (items.size() <= kInsertionLimit) {
    for (std::size_t next = 1; next < items.size(); ++next) {
      const Item item = items[next];
      std::size_t at = next;
      for (; at > 0 && key(items[at - 1]) > key(item); --at) items[at] = items[at - 1];
      items[at] = item;
      may_have_ties_ |= at > 0 && key(items[at - 1]) == key(item);
    }
    return;
  }
  KeyBounds bounds{key(items[0]), key(items[0])};
  for (const Item item : items) {
    bounds = {std::min(bounds.least, key(item)), std::max(bounds.most, key(item))};
  }
  if (bounds.least == bounds.most) {
    may_have_ties_ = true;
  } else {
    radix_sort(items, bounds, [items](std::size_t i) { return items[i].index(); }, std::identity{});
  }
}

KeyBounds BucketSorter::bounds_of_keys(std::size_t count) const {
  KeyBounds bounds{~Key{0}, 0};
  for (std::size_t i = 0; i < count; ++i) {
    bounds = {std::min(bounds.least, keys_[i]), std::max(bounds.most, keys_[i])};
  }
  return bounds;
}

std::span<const Item> BucketSorter::sort(std::size_t size, KeyBounds bounds) {
  const std::span<Item> items(items_.at_least(size), size);
  may_have_ties_ = false;
  if (size <= kInsertionLimit) {
    for (std::size_t i = 0; i < size; ++i) items[i] = {i};
    refine(items);
  } else {
    // An outermost bucket, or one next to zero, reaches far beyond its keys. All of them would
    // agree in their leading bits, and the first passes would be wasted.
    constexpr Key kWidestUseful = Key{1} << 57;  // For floats, 32 powers of two.
    if (bounds.most - bounds.least > kWidestUseful) bounds = bounds_of_keys(size);
    halfway_.at_least(size);
    radix_sort(items, bounds, [](std::size_t i) { return i; }, std::identity{});
  }
  return items;
}

std::span<const Item> BucketSorter::sort(std::size_t count) {
  if (count <= kInsertionLimit) return sort(count, {});
  const KeyBounds bounds = bounds_of_keys(count);

  // Floats spend most of their keys on tiny magnitudes, which few rows have. So all that lie more
  // than a few powers of two below the largest are merged at first.
  constexpr Key kKeptRange = Key{7} << 52;
  const auto size = [](Key key) { return key < kMiddleKey ? kMiddleKey - key : key - kMiddleKey; };
  const Key largest = std::max(size(bounds.least), size(bounds.most));
  if (largest <= kKeptRange || bounds.most - bounds.least <= kKeptRange) return sort(count, bounds);
  const auto squeeze = [tiny = largest - kKeptRange](Key key) {
    return key - std::clamp(key, kMiddleKey - tiny, kMiddleKey + tiny) + kMiddleKey;
  };
  may_have_ties_ = false;
  halfway_.at_least(count);
  const std::span<Item> items(items_.at_least(count), count);
  radix_sort(
      items, {squeeze(bounds.least), squeeze(bounds.most)}, [](std::size_t i) { return i; },
      squeeze);
  return items;
}

}  // namespace concordant
