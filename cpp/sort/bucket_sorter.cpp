#include "sort/bucket_sorter.hpp"

#include <algorithm>
#include <bit>

namespace concordant {
namespace {

using Item = BucketSorter::Item;

constexpr std::size_t kInsertionLimit = 24;
constexpr int kMaxDigitBits = 11;

// Fills `items` from item_at(i) and sorts them by the two digits of their prefixes.
template <class ItemAt>
CONCORDANT_INLINE void radix_passes(std::span<Item> items, Item* halfway, int digit_bits,
                                    ItemAt item_at) {
  const std::size_t digits = std::size_t{1} << digit_bits;
  // The mask keeps a key outside its bounds, from a column rewritten meanwhile, within the table.
  const auto high_digit = [=](Item item) { return (item.prefix() >> digit_bits) & (digits - 1); };
  Row low[1 << kMaxDigitBits];
  Row high[1 << kMaxDigitBits];
  std::fill_n(low, digits, 0);
  std::fill_n(high, digits, 0);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Item item = items[i] = item_at(i);
    ++low[item.prefix() & (digits - 1)];
    ++high[high_digit(item)];
  }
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
  for (const Item item : items) halfway[low[item.prefix() & (digits - 1)]++] = item;
  for (const Item item : std::span(halfway, items.size())) {
    items[high[high_digit(item)]++] = item;
  }
}

}  // namespace

template <class IndexAt>
void BucketSorter::radix_sort(std::span<Item> items, KeyBounds bounds, IndexAt index_at) {
  const auto width = [](std::uint64_t value) { return static_cast<int>(std::bit_width(value)); };
  const int digit_bits = std::clamp(width(items.size()) - 2, 4, kMaxDigitBits);
  const int dropped = std::max(0, width(bounds.most - bounds.least) - 2 * digit_bits);
  vectorised([&] {
    radix_passes(items, halfway_.data(), digit_bits, [=, keys = keys_](std::size_t i) {
      return Item{(keys[index_at(i)] - bounds.least) >> dropped << 32 | index_at(i)};
    });
  });
  if (dropped == 0) {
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
    radix_sort(items, bounds, [items](std::size_t i) { return items[i].index(); });
  }
}

std::span<const Item> BucketSorter::sort(std::size_t size, KeyBounds bounds) {
  const std::span<Item> items(items_.at_least(size), size);
  may_have_ties_ = false;
  if (size <= kInsertionLimit) {
    for (std::size_t i = 0; i < size; ++i) items[i] = {i};
    refine(items);
  } else {
    halfway_.at_least(size);
    radix_sort(items, bounds, [](std::size_t i) { return i; });
  }
  return items;
}

}  // namespace concordant
