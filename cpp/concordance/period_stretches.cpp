#include "concordance/period_stretches.hpp"

#include <algorithm>
#include <utility>

#include "timeline/arrange.hpp"

namespace concordant {

std::vector<Range> Periods::split(Range positions, std::size_t parts) const {
  std::vector<Range> found;
  std::size_t begin = positions.begin;
  for (std::size_t part = 1; part < parts && begin < positions.end; ++part) {
    const Key middle = time_[begin + (positions.end - begin) / (parts - part + 1)];
    const auto edge = std::lower_bound(edges_.begin(), edges_.end(), middle);
    if (edge == edges_.end()) break;
    const std::size_t end = first_after(time_, {begin, positions.end}, *edge);
    found.push_back({std::exchange(begin, end), end});
  }
  if (begin < positions.end) found.push_back({begin, positions.end});
  return found;
}

std::size_t Periods::find_stretches(Range positions, Stretch* const found) const {
  return time_.visit([=, edges = edges_, marks = marks_](const auto* time) {
    Stretch* next = found;
    std::size_t edge = 0;  // The first that is not before the latest event.
    for_each_batch(positions, [&](std::size_t begin, std::size_t size) {
      Row events[kBatch];
      std::size_t count = 0;
      for (std::size_t p = begin; p < begin + size; ++p) {
        events[count] = static_cast<Row>(p);
        count += is_event(marks[p]);
      }
      for (const Row p : std::span(events, count)) {
        const Key now = to_key(time[p]);
        if (now > edges.back()) return;
        if (now > edges[edge]) {
          if (now > edges[++edge]) {
            edge = std::lower_bound(edges.begin(), edges.end(), now) - edges.begin();
          }
          *next++ = {p, p, static_cast<Row>(edge - 1)};
        }
        if (edge > 0) next[-1].end = p + 1;
      }
    });
    return static_cast<std::size_t>(next - found);
  });
}

std::size_t list_event_times(const SortedSample& sample, const Row* last, std::uint64_t* times,
                             double* copies) {
  std::size_t count = 0;
  const Mark* const marks = sample.marks;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    for (std::size_t p = sample.bounds[s], end = last[s]; p < end; ++p) {
      times[count] = sample.time[p];
      if (copies) copies[count] = sample.copies(p);
      count += is_event(marks[p]);
    }
  }
  return count;
}

}  // namespace concordant
