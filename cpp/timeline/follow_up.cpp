#include "timeline/follow_up.hpp"

#include "timeline/arrange.hpp"

namespace concordant {

FollowUpSpan find_follow_up_span(const Timeline& sample) {
  FollowUpSpan span{~Key{0}, {}, {}, false};
  const Column time = sample.times();
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const auto [begin, end] = sample.stratum(s);
    if (begin < end) span.start = std::min(span.start, time[begin]);
    for (std::size_t p = begin; p < end; ++p) {
      if (!is_event(sample.marks[p]) || sample.weight(p) == 0) continue;
      span.first_event = std::min(span.first_event.value_or(time[p]), time[p]);
      break;
    }
    for (std::size_t p = end; p-- > begin && time[p] >= span.end.value_or(0);) {
      if (sample.weight(p) == 0) continue;
      if (time[p] != span.end) span.ends_in_censoring = false;
      span.end = time[p];
      span.ends_in_censoring |= is_censored(sample.marks[p]);
    }
  }
  return span;
}

std::size_t count_rows_before(const Timeline& sample, Key limit) {
  std::size_t count = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Row end = first_after(sample, s, limit, true);
    for (std::size_t p = sample.bounds[s]; p < end; ++p) {
      count += is_entry(sample.marks[p]) ? 0 : static_cast<std::size_t>(sample.copies(p));
    }
  }
  return count;
}

}  // namespace concordant
