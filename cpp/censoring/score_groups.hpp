// Groups of similar predictions, for censoring that is independent of the event only given those.
#pragma once

#include "censoring/groups.hpp"

namespace concordant {

// Each stratum's n rows are cut into about n^(1/3) equal groups. Neighbours are then merged until
// each is followed to the horizon or ends in an event.
//
// `positions` lists each stratum's from low risk to high, and `values` are their scores. `reached`
// has each stratum's first position at the horizon or later.
CensoringGroups group_by_score(const SortedSample& sample, const Row* positions,
                               const std::uint64_t* values, const Row* reached, Workers& workers);

}  // namespace concordant
