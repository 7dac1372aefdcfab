#include "pairs/events.hpp"

#include <algorithm>
#include <optional>

namespace concordant {
namespace {

double count_events(const Timeline& sample, Range positions) {
  const Mark* marks = sample.marks;
  if (!sample.has_single_rows()) {
    double copies = 0;
    for (auto [p, end] = positions; p < end; ++p) copies += is_event(marks[p]) * sample.copies(p);
    return copies;
  }
  Row count = 0;
  for (auto [p, end] = positions; p < end; ++p) count += is_event(marks[p]);
  return count;
}

LastEvent last_event(const Timeline& sample, Range stratum, std::size_t last) {
  std::size_t first_competing = stratum.end;
  bool searched = false;
  const auto follows_competing = [&](std::size_t position) {
    for (std::size_t p = stratum.begin; !searched && p < position; ++p) {
      if (is_competing(sample.marks[p]) && sample.weight(p) > 0) {
        first_competing = p;
        break;
      }
    }
    searched = true;
    return first_competing < position;
  };

  std::int64_t at_risk = 0;
  std::int64_t events = 0;  // At the time being passed.
  for (std::size_t p = stratum.end; p-- > stratum.begin;) {
    const Mark mark = sample.marks[p];
    const std::int64_t counts = sample.rows_with_weight(p);
    at_risk += is_entry(mark) ? -counts : counts;
    events += is_event(mark) * counts;
    if (!(mark & kNewValue)) continue;
    if (p < last && events > 0 && (at_risk > events || follows_competing(p))) {
      return {static_cast<Row>(p), static_cast<std::size_t>(at_risk)};
    }
    events = 0;
  }
  return {static_cast<Row>(stratum.end), 0};
}

}  // namespace

void measure_events(const Timeline& sample, const PairRule& rule, EventSizes* sizes,
                    Workers& workers) {
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    sizes[s] = sum_over_chunks<EventSizes>(stratum, task_workers, [&](Range chunk) {
      const std::size_t cut = std::clamp<std::size_t>(rule.last[s], chunk.begin, chunk.end);
      const std::size_t first = std::clamp<std::size_t>(rule.first[s], chunk.begin, cut);
      const double counted = count_events(sample, {first, cut});
      const double events = counted + count_events(sample, {chunk.begin, first}) +
                            count_events(sample, {cut, chunk.end});
      if (!sample.has_sampling_weights() && !rule.event_weights)
        return EventSizes{events, counted, counted, counted};
      const PairWeights weights(sample, rule);
      EventSizes found{events, counted};
      for (std::size_t p = first; p < cut; ++p) {
        const double weight = weights.information(p);
        found.weight += weight;
        found.squared_weight += weight * weight * sample.concentration(p);
      }
      return found;
    });
  });
}

EventSizes measure_all_events(const Timeline& sample, const PairRule& rule, Workers& workers) {
  std::vector<EventSizes> by_stratum(sample.strata());
  measure_events(sample, rule, by_stratum.data(), workers);
  EventSizes all;
  for (const EventSizes& each : by_stratum) all += each;
  return all;
}

void find_last_events(const Timeline& sample, const Row* last, LastEvent* found, Workers& workers) {
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers&) {
    found[s] = last_event(sample, stratum, last[s]);
  });
}

void find_varying_strata(const SortedSample& sample, const StridedColumn& score, Flag* varies) {
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    std::optional<Key> first;
    varies[s] = false;
    for (auto [p, end] = sample.stratum(s); p < end && !varies[s]; ++p) {
      if (sample.weight(p) == 0) continue;
      const Key key = score[sample.order[p]];
      varies[s] = first.value_or(key) != key;
      first = key;
    }
  }
}

}  // namespace concordant
