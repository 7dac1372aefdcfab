#include "sample/censoring_groups.hpp"

#include <utility>

namespace concordant {
namespace {

// One for each thread, unless their tables would outweigh the rows. Each begins at a new time.
std::vector<Range> split_for_tables(const Timeline& sample, std::size_t groups,
                                    const Workers& workers) {
  const std::size_t size = sample.size();
  const std::size_t count =
      std::clamp<std::size_t>(size / std::max(4 * groups, kMinChunk), 1, workers.count());
  std::vector<Range> parts;
  for (std::size_t part = 1, begin = 0; part <= count; ++part) {
    std::size_t end = std::max(part * size / count, begin);
    while (end < size && !(sample.marks[end] & kNewValue)) ++end;
    parts.push_back({std::exchange(begin, end), end});
  }
  return parts;
}

}  // namespace

CensoringGroups::CensoringGroups(const Timeline& sample, const Row* group_of, std::size_t count,
                                 Workers& workers)
    : slots_(sample.size()), positions_(sample.size()), marks_(sample.size()), bounds_(count + 1) {
  const std::vector<Range> parts = split_for_tables(sample, count, workers);
  std::vector<std::vector<Row>> next(parts.size(), std::vector<Row>(count));
  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    count_each(group_of + parts[part].begin, parts[part].size(), next[part].data());
  });
  Row slot = 0;
  for (std::size_t group = 0; group < count; ++group) {
    for (std::vector<Row>& of_part : next) slot += std::exchange(of_part[group], slot);
    bounds_[group + 1] = slot;
  }

  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    Row *free = next[part].data(), *slots = slots_.data(), *positions = positions_.data();
    Mark* marks = marks_.data();
    std::vector<Row> last_time(count);
    Row time = 0;
    for (auto [p, end] = parts[part]; p < end; ++p) {
      const Mark mark = sample.marks[p];
      const Row group = group_of[p], own = free[group]++;
      time += (mark & kNewValue) != 0;
      const bool is_new = std::exchange(last_time[group], time) != time;
      slots[p] = own;
      positions[own] = static_cast<Row>(p);
      marks[own] = static_cast<Mark>((mark & ~kNewValue) | is_new * kNewValue);
    }
  });
}

Timeline CensoringGroups::view(const double* weights) const {
  return {.marks = marks_.data(), .bounds = bounds_, .weights = weights, .rows = size()};
}

Range CensoringGroups::within(Range stratum) const {
  const auto first_from = [&](std::size_t position) -> std::size_t {
    return std::lower_bound(bounds_.begin(), bounds_.end(), position) - bounds_.begin();
  };
  return {first_from(stratum.begin), first_from(stratum.end)};
}

Row CensoringGroups::slot_from(std::size_t group, std::size_t position) const {
  const Row* first = positions_.data();
  return static_cast<Row>(
      std::lower_bound(first + bounds_[group], first + bounds_[group + 1], position) - first);
}

}  // namespace concordant
