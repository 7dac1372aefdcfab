// What a concordance rests on.
#pragma once

#include "sample/sample.hpp"

namespace concordant {

struct EventSizes {
  double events = 0;
  double counted = 0;  // Those before the stratum's `last` position.
  double weight = 0;   // Of the counted ones, times their time weights.
  double squared_weight = 0;

  EventSizes& operator+=(const EventSizes& other) {
    events += other.events;
    counted += other.counted;
    weight += other.weight;
    squared_weight += other.squared_weight;
    return *this;
  }
};

// For each stratum. `time_weights` may be null.
void measure_events(const Sample& sample, const Row* last, const double* time_weights,
                    EventSizes* sizes, Workers& workers);

struct LastEvent {
  Row position;  // The stratum's end if there is none.
  Row at_risk;   // Rows with weight.
};

// For each stratum, the latest event before `last` that has a partner.
void find_last_events(const Sample& sample, const Row* last, LastEvent* found, Workers& workers);

// For each stratum, whether two rows with weight differ in `score`, which is by row.
void find_varying_strata(const Sample& sample, const Column& score, Flag* varies);

}  // namespace concordant
