// What a concordance rests on.
#pragma once

#include "pairs/pair_rule.hpp"

namespace concordant {

struct EventSizes {
  double events = 0;
  double counted = 0;  // The events that the rule counts.
  double weight = 0;   // Of the counted ones, as they count towards an interval.
  double squared_weight = 0;

  EventSizes& operator+=(const EventSizes& other) {
    events += other.events;
    counted += other.counted;
    weight += other.weight;
    squared_weight += other.squared_weight;
    return *this;
  }
};

// For each stratum.
void measure_events(const Timeline& sample, const PairRule& rule, EventSizes* sizes,
                    Workers& workers);

// Over all strata.
EventSizes measure_all_events(const Timeline& sample, const PairRule& rule, Workers& workers);

struct LastEvent {
  Row position;         // The stratum's end if there is none.
  std::size_t at_risk;  // Rows with weight.
};

// For each stratum, the latest event before `last` that has a partner.
void find_last_events(const Timeline& sample, const Row* last, LastEvent* found, Workers& workers);

// For each stratum, whether two rows with weight differ in `score`, which is by row.
void find_varying_strata(const SortedSample& sample, const StridedColumn& score, Flag* varies);

}  // namespace concordant
