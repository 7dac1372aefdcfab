#include "horizon/censoring_groups.hpp"

#include <utility>

#include "sample/censoring_weights.hpp"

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
    : by_stratum(sample),
      slots(sample.size()),
      positions(sample.size()),
      inverse(sample.size()),
      bounds_(count + 1),
      marks_(sample.size()) {
  place_rows(sample, group_of, workers);
  const auto rearranged = [&]<class T>(const T* values, Buffer<T>& room) -> const T* {
    if (values)
      room = by_slot(this, sample.size(), [=](std::size_t p) { return values[p]; }, workers);
    return room.data();
  };
  by_stratum.marks = marks_.data();
  by_stratum.time = nullptr;
  by_stratum.weights = rearranged(sample.weights, weights_);
  by_stratum.counts =
      sample.counts == sample.weights ? by_stratum.weights : rearranged(sample.counts, counts_);
  by_stratum.units = rearranged(sample.units, units_);
  by_group = by_stratum;
  by_group.bounds = bounds_;
  std::vector<Row> emptied(count);
  fill_time_weights(by_group, TimeWeight::kInverseObservation, inverse.data(), emptied.data(),
                    workers);
}

void CensoringGroups::place_rows(const Timeline& sample, const Row* group_of, Workers& workers) {
  const std::size_t count = bounds_.size() - 1;
  const std::vector<Range> parts = split_for_tables(sample, count, workers);
  std::vector<std::vector<Row>> next(parts.size());
  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    std::vector<Row> sizes(count);
    count_each(group_of + parts[part].begin, parts[part].size(), sizes.data());
    next[part] = std::move(sizes);
  });
  Row slot = 0;
  for (std::size_t group = 0; group < count; ++group) {
    for (std::vector<Row>& of_part : next) slot += std::exchange(of_part[group], slot);
    bounds_[group + 1] = slot;
  }

  workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
    std::vector<Row> free = next[part], last_time(count);
    Row time = 0;
    for_each_batch(parts[part], [&](std::size_t begin, std::size_t size) {
      Row* const placed = slots.data() + begin;
      Mark marks[kBatch];
      const auto group_at = [=](std::size_t i) { return group_of[begin + i]; };
      in_groups(size, group_at,
                [&, given = sample.marks + begin, free = free.data(), last_time = last_time.data()](
                    std::size_t i, Row group) {
                  time += (given[i] & kNewValue) != 0;
                  const bool is_new = std::exchange(last_time[group], time) != time;
                  marks[i] = static_cast<Mark>((given[i] & ~kNewValue) | is_new * kNewValue);
                  placed[i] = free[group]++;
                });
      const auto slot_at = [=](std::size_t i) { return placed[i]; };
      in_groups(size, slot_at,
                [&marks, begin, to = positions.data(), marks_to = marks_.data()](std::size_t i,
                                                                                 Row place) {
                  prefetch_next_line(to + place);
                  to[place] = static_cast<Row>(begin + i);
                  marks_to[place] = marks[i];
                });
    });
  });
}

Range CensoringGroups::within(Range stratum) const {
  const auto first_from = [&](std::size_t position) -> std::size_t {
    return std::lower_bound(bounds_.begin(), bounds_.end(), position) - bounds_.begin();
  };
  return {first_from(stratum.begin), first_from(stratum.end)};
}

Row CensoringGroups::slot_from(std::size_t group, std::size_t position) const {
  const Row* first = positions.data();
  return static_cast<Row>(
      std::lower_bound(first + bounds_[group], first + bounds_[group + 1], position) - first);
}

}  // namespace concordant
