// Groups of similar predictions, for censoring that is independent of the event only given those.
#pragma once

#include "sample/censoring_groups.hpp"
#include "sample/censoring_index.hpp"

namespace concordant {

// Each stratum's n rows are cut into about n^(1/3) equal groups, by the model's score or by several
// models' index. Neighbours are then merged until each is followed to the horizon or ends in an
// event. `reached` has each stratum's first position at the horizon or later.
CensoringGroups group_by_score(const Timeline& sample, std::span<const ScoreOrder> models,
                               const Row* reached, Workers& workers);

}  // namespace concordant
