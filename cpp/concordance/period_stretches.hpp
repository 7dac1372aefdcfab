// Which of a sample's events fall in each period.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

// From a period's first event in one stratum to its last.
struct Stretch {
  Row begin, end;
  Row period;
};

class Periods {
 public:
  // `time` is by position. Period k runs from after edge k up to and including edge k + 1.
  Periods(const SortedSample& sample, const Column& time, std::span<const Key> edges)
      : marks_(sample.marks), time_(time), edges_(edges) {}

  std::size_t count() const { return edges_.size() - 1; }

  // Cuts positions of one stratum into about equal parts, without cutting a period.
  std::vector<Range> split(Range positions, std::size_t parts) const;

  // Writes the stretches of these positions in order, and returns how many there are.
  std::size_t find_stretches(Range positions, Stretch* found) const;

 private:
  const Mark* marks_;
  Column time_;
  std::span<const Key> edges_;
};

// Writes the times of the events before each stratum's `last` position, and returns their number.
// Times are bits, and have room for one more than the events. `copies` may be null.
std::size_t list_event_times(const SortedSample& sample, const Row* last, std::uint64_t* times,
                             double* copies);

}  // namespace concordant
