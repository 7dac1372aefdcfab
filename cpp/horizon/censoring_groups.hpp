// Groups of a stratum's rows, within each of which censoring is estimated on its own.
//
// Each position of the sample gets a slot. Slots go by group and then by time, so they make a
// timeline whose strata are the groups, and the code for one censoring curve serves for each.
#pragma once

#include <memory>

#include "base/buffer.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

class CensoringGroups {
 public:
  // `group_of` is by position, and numbers the groups stratum by stratum. The sample has no entry.
  CensoringGroups(const Timeline& sample, const Row* group_of, std::size_t count, Workers& workers);
  CensoringGroups(const CensoringGroups&) = delete;

  // The groups that make up a stratum, which has the same range of slots as of positions.
  Range within(Range stratum) const;

  // The first of the group's slots whose position is this one or later.
  Row slot_from(std::size_t group, std::size_t position) const;

  Timeline by_stratum, by_group;  // The same slots in two divisions. They have no times.
  Buffer<Row> slots;              // By position.
  Buffer<Row> positions;          // By slot.
  Buffer<double> inverse;         // By slot, 1 / G of its group just before its time.

 private:
  void place_rows(const Timeline& sample, const Row* group_of, Workers& workers);

  std::vector<Row> bounds_;
  Buffer<Mark> marks_;
  Buffer<double> weights_, counts_;
  Buffer<Row> units_;
};

using SharedGroups = std::shared_ptr<const CensoringGroups>;

// value_at(position) for each of `size` positions, by slot. Without groups those are the same.
template <class ValueAt>
auto by_slot(const CensoringGroups* groups, std::size_t size, const ValueAt value_at,
             Workers& workers) {
  Buffer<decltype(value_at(0))> values(size);
  const Row* slots = groups ? groups->slots.data() : nullptr;
  for_each_chunk(size, workers, [=, to = values.data()](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p) {
      auto* place = to + (slots ? slots[p] : p);
      prefetch_next_line(place);
      *place = value_at(p);
    }
  });
  return values;
}

}  // namespace concordant
