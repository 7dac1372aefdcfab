// Notices start-stop rows whose score changes within a subject. Rows without weight take no part.
//
// At a horizon a case has the score of its last row and a control that of a later one, so a score
// that merely drifts with time would tell them apart.
#pragma once

#include <optional>
#include <vector>

#include "timeline/sorted_sample.hpp"

namespace concordant {

// Two rows of one subject in one stratum, the later being the next after the earlier.
struct Succession {
  Row earlier, later;
};

// Nothing unless the clusters are subjects, which is so if no two rows of a cluster overlap in
// time, or if fewer overlap than begin just where another has ended.
std::optional<std::vector<Succession>> find_successions(const SortedSample& sample);

// Without subjects, start-stop rows show as handovers: times at which rows enter in the place of
// censored ones.
class Handovers {
 public:
  // Only what happens before `horizon` is counted.
  Handovers(const SortedSample& sample, Key horizon);

  std::size_t rows() const { return sample_.rows; }

  // Whether handovers explain most of the censoring, so that scores are worth a look.
  bool are_common() const { return !times_.empty(); }

  // Whether the scores that enter are not those that leave. They are by row, and those within
  // `tolerance` of each other, plus `precision` times their size, are the same.
  bool change(const double* scores, double tolerance, double precision) const;

 private:
  SortedSample sample_;
  std::vector<Range> times_;
  double most_new_scores_ = 0;
};

}  // namespace concordant
