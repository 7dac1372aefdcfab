// Who is in each group.
#pragma once

#include <numeric>
#include <vector>

#include "concordance/two_sides.hpp"

namespace concordant {

// Gives the positions slots, group by group and within each in the order of the sample.
class GroupMembers {
 public:
  // `group_of` is by position.
  GroupMembers(const SortedSample& sample, const Row* group_of, std::size_t groups)
      : marks_(sample.marks),
        positions_(sample.size()),
        slots_(sample.size()),
        turns_(sample.size()),
        starts_(groups + 1) {
    for (Row p = 0, turn = 0; p < sample.size(); ++p) {
      slots_[p] = starts_[group_of[p] + 1]++;
      turn += opens_group(sample.marks[p]);
      turns_[p] = turn;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Row p = 0; p < sample.size(); ++p) {
      slots_[p] += starts_[group_of[p]];
      positions_[slots_[p]] = p;
    }
  }

  std::span<const Row> of(std::size_t group) const {
    return positions_.span().subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }
  std::size_t first_slot(std::size_t group) const { return starts_[group]; }
  std::size_t slot_of(std::size_t position) const { return slots_[position]; }

  // All positions, on one side.
  template <class Weight>
  std::span<Member<Weight>> everyone(Buffer<Member<Weight>>& room) const {
    const std::span members(room.at_least(slots_.span().size()), slots_.span().size());
    const Mark* const marks = marks_;
    for (Row p = 0; p < members.size(); ++p) members[p] = {p, false, !opens_group(marks[p]), {}};
    return members;
  }

  // Group a on side 0, and group b on side 1 if it is another.
  template <class Weight>
  std::span<Member<Weight>> members_of(std::size_t a, std::size_t b,
                                       Buffer<Member<Weight>>& room) const {
    const std::span<const Row> first = of(a), second = a == b ? std::span<const Row>() : of(b);
    const std::size_t size = first.size() + second.size();
    const std::span members(room.at_least(size), size);
    const Mark* const marks = marks_;
    std::size_t i = 0, j = 0;
    Row previous = 0;
    const auto add = [&](Row p, bool side) {
      members[i + j] = {p, side, !opens_group(marks[p]) && turns_[previous] == turns_[p], {}};
      previous = p;
    };
    // The sides come at random, so the merge does not branch on them.
    while (i < first.size() && j < second.size()) {
      const bool side = second[j] < first[i];
      add(std::min(first[i], second[j]), side);
      i += !side;
      j += side;
    }
    for (; i < first.size(); ++i) add(first[i], false);
    for (; j < second.size(); ++j) add(second[j], true);
    return members;
  }

 private:
  const Mark* marks_;
  Buffer<Row> positions_, slots_;
  Buffer<Row> turns_;  // By position; the same for the events at one time.
  std::vector<Row> starts_;
};

}  // namespace concordant
