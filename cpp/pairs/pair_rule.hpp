// The one place where options become weights. A pair weighs the product of two numbers: its event's
// weight in that role, and its partner's.
#pragma once

#include "pairs/censoring_series.hpp"
#include "sample/censoring_weights.hpp"

namespace concordant {

// Arrays are by position unless stated.
struct PairRule {
  // For each stratum, the events at positions from `first` up to before `last` count.
  const Row* first;
  const Row* last;

  const double* time_weights = nullptr;  // For an event there.
  Ipcw uno;  // If it is set, both rows of a pair are weighted by 1 / K instead.

  bool has_competing = false;  // Earlier competing events are then partners too.

  const double* event_weights = nullptr;  // How much an event counts towards an interval.

  bool in_whole_numbers(const Timeline& sample) const {
    return !sample.has_row_weights() && !time_weights && !uno.inverse;
  }
};

// Each row's weights in pairs, small enough for a loop to keep in registers. An event's weight is
// that of one that counts.
class PairWeights {
 public:
  PairWeights(const Timeline& sample, const PairRule& rule)
      : marks_(sample.marks),
        sampled_(sample.weights),
        of_time_(rule.time_weights),
        inverse_(rule.uno.inverse),
        information_(rule.event_weights) {}

  // Towards the rows that outlive it, if those are all as likely to be observed as it is.
  CONCORDANT_INLINE double as_event(std::size_t p) const {
    return sampled(p) * is_event(marks_[p]) * of_event_time(p);
  }
  CONCORDANT_INLINE double of_event_time(std::size_t p) const {
    return inverse_ ? inverse_[p] * inverse_[p] : of_time_ ? of_time_[p] : 1;
  }
  // An entry withdraws its row from the events before it.
  CONCORDANT_INLINE int sign(std::size_t p) const { return 1 - 2 * is_entry(marks_[p]); }
  CONCORDANT_INLINE double as_partner(std::size_t p) const { return sampled(p) * sign(p); }

  // The pairs of an event and an earlier competing event.
  CONCORDANT_INLINE double as_later_event(std::size_t p) const {
    return observed(p) * is_event(marks_[p]);
  }
  CONCORDANT_INLINE double as_competing(std::size_t p) const {
    return observed(p) * is_competing(marks_[p]);
  }

  CONCORDANT_INLINE double information(std::size_t p) const {
    return sampled(p) * (information_ ? information_[p] : 1) * is_event(marks_[p]);
  }

  // Under a Cox model for censoring a pair's weight is a sum of such products. Calls visit(first
  // position, event's weight, partner's weight) for each, the weights being functions of position.
  template <class Visit>
  void for_each_term(const CensoringSeries& series, const Visit& visit) const {
    series.for_each_term([&](std::size_t first, const auto& of_event, const auto& of_partner) {
      visit(
          first,
          [*this, of_event](std::size_t p) {
            return sampled(p) * is_event(marks_[p]) * of_event(p);
          },
          [*this, of_partner](std::size_t p) { return sampled(p) * of_partner(p); });
    });
  }

 private:
  CONCORDANT_INLINE double sampled(std::size_t p) const { return sampled_ ? sampled_[p] : 1; }
  CONCORDANT_INLINE double observed(std::size_t p) const {
    return sampled(p) * (inverse_ ? inverse_[p] : 1);
  }

  const Mark* marks_;
  const double *sampled_, *of_time_, *inverse_, *information_;
};

}  // namespace concordant
