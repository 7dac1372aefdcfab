// C for the pairs whose event falls in each period, in O(n log n) however many periods there are.
#pragma once

#include "concordance/ranks.hpp"
#include "pairs/finish.hpp"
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

struct PeriodEstimate {
  Estimate common;
  double pairs;
  std::int64_t n_events;
};

// Makes a period's estimate from its sums. Weights are reported times 2^weight_exponent.
struct PeriodFinisher {
  CONCORDANT_INLINE PeriodEstimate operator()(double net, double pairs, InfluenceSums influence,
                                              const EventSizes& events) const {
    return {finish({net, pairs, influence, events}),
            weight_exponent ? std::ldexp(pairs, weight_exponent) : pairs,
            static_cast<std::int64_t>(events.counted)};
  }

  PairFinisher finish;
  int weight_exponent;
};

// Rows must be independent, and censoring may not follow a Cox model.
// `other_end` is null without entry.
void fill_period_table(const SortedSample& sample, const Row* other_end, const PairRule& rule,
                       const Rank* ranks, const Periods& periods, const PeriodFinisher& finish,
                       PeriodEstimate* table, Workers& workers);

}  // namespace concordant
