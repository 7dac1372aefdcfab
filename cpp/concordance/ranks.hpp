// Where each position of a sample stands in the order of scores.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

// A rank that no other position has, and the ranks from `first` to before `last` of all that tie
// with it.
struct Rank {
  Row distinct, first, last;
};

// Each stratum's ranks run from low risk to high, and start at 0. `score` is by row.
void find_ranks(const SortedSample& sample, const Column& score, bool high_is_risk, Rank* ranks,
                Workers& workers);

}  // namespace concordant
