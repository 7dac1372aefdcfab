// Groups of similar predictions, for censoring that is independent of the event only given those.
//
// Each stratum's n rows are cut into about n^(1/3) equal groups, by the model's marker or by
// several models' index. Neighbours are then merged until each is followed to the horizon or ends
// in an event.
#pragma once

#include "horizon/censoring_groups.hpp"
#include "horizon/markers.hpp"

namespace concordant {

// For one horizon after another. Where the groups come out as at the last, those are used again.
class ScoreGrouping {
 public:
  explicit ScoreGrouping(const Timeline& sample) : sample_(sample) {}

  // `at_horizon` has each stratum's positions at the horizon's own time.
  SharedGroups groups(const SharedMarkers& markers, std::span<const Range> at_horizon,
                      Workers& workers);

 private:
  void cut(const SharedMarkers& markers, std::span<const Range> at_horizon, Workers& workers);

  const Timeline& sample_;
  SharedMarkers cut_by_;
  std::vector<std::size_t> counts_;        // Of equal groups, by stratum.
  std::vector<std::uint8_t> equal_group_;  // By position.
  std::vector<std::vector<Row>> merged_;   // By stratum and equal group, its number in the end.
  SharedGroups groups_;
};

}  // namespace concordant
