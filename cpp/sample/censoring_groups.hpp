// Groups of a stratum's rows, within each of which censoring is estimated on its own.
//
// Each position gets a slot. Slots go by group and then by time, so they make a sorted sample whose
// strata are the groups, and the code for one censoring curve serves for each.
#pragma once

#include <memory>

#include "base/buffer.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

class CensoringGroups {
 public:
  // `group_of` is by position, and numbers the groups stratum by stratum. The sample has no entry.
  CensoringGroups(const Timeline& sample, const Row* group_of, std::size_t count, Workers& workers);

  // Its `order` has positions in the place of rows. `weights` are by slot.
  Row position_of(std::size_t slot) const { return positions_[slot]; }
  Timeline view(const double* weights) const;

  std::size_t size() const { return slots_.span().size(); }
  Range within(Range stratum) const;

  // The first of the group's slots whose position is this one or later.
  Row slot_from(std::size_t group, std::size_t position) const;

  template <class T>
  void to_slots(Range positions, const T* by_position, T* by_slot, Workers& workers) const {
    for_each_chunk(positions, workers, [=, slots = slots_.data()](Range chunk) {
      for (std::size_t p = chunk.begin; p < chunk.end; ++p) by_slot[slots[p]] = by_position[p];
    });
  }
  template <class T>
  void from_slots(Range positions, const T* by_slot, T* by_position, Workers& workers) const {
    for_each_chunk(positions, workers, [=, slots = slots_.data()](Range chunk) {
      for (std::size_t p = chunk.begin; p < chunk.end; ++p) by_position[p] = by_slot[slots[p]];
    });
  }

 private:
  Buffer<Row> slots_, positions_;
  Buffer<Mark> marks_;  // By slot.
  std::vector<Row> bounds_;
};

using SharedGroups = std::shared_ptr<const CensoringGroups>;

}  // namespace concordant
