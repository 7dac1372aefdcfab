// Where each position of a sample stands in the order of scores.
#pragma once

#include "sample/sample.hpp"

namespace concordant {

// A position's own place, and the places from `first` to before `last` of all that tie with it.
struct Place {
  Row own, first, last;
};

// Each stratum's places run from low risk to high, and start at 0. `score` is by row.
void find_places(const Sample& sample, const Column& score, bool high_is_risk, Place* places,
                 Workers& workers);

}  // namespace concordant
