// The life table of a stratum, one distinct time after another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/sum.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

// Sums of weights. At one time events of any cause leave first, then censored rows; then rows
// enter.
struct RiskSet {
  Range positions;
  double at_risk = 0;
  double events = 0;  // Of the cause of interest.
  double competing = 0;
  double survivors = 0;  // At risk, less events of any cause.
  double censored = 0;
  double entered = 0;
  double remaining = 0;  // At risk just after this time.

  double all_events() const { return events + competing; }
};

// A weight that rows join and leave. It is exactly 0 when the last has left, where sums that
// cancel would leave a trace.
class RunningWeight {
 public:
  void change(double weight, std::int64_t rows) {
    rows_ += rows;
    weight_ += weight;
    if (rows_ == 0) weight_ = {};
  }
  double value() const { return std::max(weight_.value(), 0.0); }

 private:
  Sum weight_;
  std::int64_t rows_ = 0;
};

template <class Visit>
CONCORDANT_INLINE void for_each_weighted_risk_set(const Timeline& sample, Range stratum,
                                                  const Visit& visit, std::size_t until) {
  RunningWeight running;
  for (std::size_t p = stratum.begin; !sample.has_entry() && p < stratum.end; ++p) {
    running.change(sample.weights[p], sample.rows_with_weight(p));
  }
  double remaining = running.value();
  for (std::size_t p = stratum.begin; p < until;) {
    RiskSet set{.positions = {p, p}, .at_risk = remaining};
    // Row by row, so that what leaves is exactly what once joined.
    RunningWeight surviving = running;
    do {
      const Mark mark = sample.marks[p];
      const double weight = sample.weights[p];
      const std::int64_t counts = sample.rows_with_weight(p);
      const std::int64_t fails = is_event(mark) | is_competing(mark);
      const std::int64_t joins = 2 * is_entry(mark) - 1;
      set.events += weight * is_event(mark);
      set.competing += weight * is_competing(mark);
      set.censored += weight * is_censored(mark);
      set.entered += weight * is_entry(mark);
      surviving.change(-weight * static_cast<double>(fails), -counts * fails);
      running.change(weight * static_cast<double>(joins), counts * joins);
    } while (++p < stratum.end && !(sample.marks[p] & kNewValue));
    set.positions.end = p;
    set.survivors = surviving.value();
    set.remaining = remaining = running.value();
    visit(set);
  }
}

// Calls visit(risk set) for each time that begins before the position `until`.
template <class Visit>
CONCORDANT_INLINE void for_each_risk_set(const Timeline& sample, Range stratum, const Visit& visit,
                                         std::size_t until = kMaxRows) {
  until = std::min(until, stratum.end);
  if (sample.weights) return for_each_weighted_risk_set(sample, stratum, visit, until);
  const Mark* marks = sample.marks;
  auto at_risk = static_cast<std::int64_t>(sample.has_entry() ? 0 : stratum.size());
  for (std::size_t p = stratum.begin; p < until;) {
    const std::size_t first = p;
    std::int64_t events = 0, competing = 0, entered = 0;
    do {
      events += is_event(marks[p]);
      competing += is_competing(marks[p]);
      entered += is_entry(marks[p]);
    } while (++p < stratum.end && !(marks[p] & kNewValue));
    const std::int64_t survivors = at_risk - events - competing;
    const auto censored = static_cast<std::int64_t>(p - first) - events - competing - entered;
    const std::int64_t remaining = survivors - censored + entered;
    const auto real = [](std::int64_t count) { return static_cast<double>(count); };
    visit(RiskSet{{first, p},
                  real(at_risk),
                  real(events),
                  real(competing),
                  real(survivors),
                  real(censored),
                  real(entered),
                  real(remaining)});
    at_risk = remaining;
  }
}

// Notices a risk set that events have emptied although rows enter later. Survival is then 0 for
// good, and those rows would count for nothing.
class Emptying {
 public:
  explicit Emptying(Range stratum) : emptied_(stratum.end), none_(stratum.end) {}

  void see(const RiskSet& set) {
    if (set.survivors == 0 && set.at_risk > 0) emptied_ = std::min(emptied_, set.positions.begin);
    resumed_ |= emptied_ != none_ && set.entered > 0;
  }
  // The first position at that time, or else the stratum's end.
  std::size_t position() const { return resumed_ ? emptied_ : none_; }

 private:
  std::size_t emptied_;
  std::size_t none_;
  bool resumed_ = false;
};

}  // namespace concordant
