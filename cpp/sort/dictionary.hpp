// Ranks a column that has few distinct values by hashing, without sorting its rows.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

class Dictionary {
 public:
  static constexpr std::size_t kMaxKeys = 4096;

  // Gives up as soon as it has met more than kMaxKeys values.
  static std::optional<Dictionary> of(const Column& column, Workers& workers);

  std::size_t size() const { return keys_.size(); }
  std::size_t rank(Key key) const { return slots_[find(key)].rank; }

 private:
  static constexpr unsigned kSlotBits = 14;
  static constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
  struct Slot {
    Key key = 0;
    std::uint32_t rank = 0;
    bool used = false;
  };

  // The slot that holds the key, or else the free one where it belongs.
  std::size_t find(Key key) const {
    std::size_t at = ((key ^ key >> 32) * 0x9e3779b97f4a7c15u) >> (64 - kSlotBits);
    while (slots_[at].key != key && slots_[at].used) at = (at + 1) % kSlots;
    return at;
  }
  bool insert(const Key* keys, std::size_t count);
  bool insert(const Column& column, Range rows);

  std::vector<Slot> slots_;
  std::vector<Key> keys_;
};

}  // namespace concordant
