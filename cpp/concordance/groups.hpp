// C within and between groups, finished.
#pragma once

#include "concordance/by_group.hpp"
#include "concordance/pair_options.hpp"
#include "inference/cell.hpp"

namespace concordant {

// Each position's group and its rank by score. They hold for the sample's resamples too.
struct RankedGroups {
  // `codes` and `score` are by row.
  RankedGroups(const SortedSample& sample, const Row* codes, std::size_t groups,
               const Column& score, bool high_is_risk, Workers& workers);
  // The ranked groups of a stratum that begins at this position of the whole.
  RankedGroups(const SortedSample& stratum, const RankedGroups& whole, std::size_t begin);

  std::size_t count;
  Buffer<Row> of_position;
  Buffer<Rank> ranks;
  Buffer<Flag> in_one_cluster;
};

struct GroupCell {
  Cell cell;
  double pairs;
};

struct GroupFitOutput {
  FitOutput<GroupCell> pooled;  // Two cells: within groups, and between them.
  // The event's group by the partner's. Its cells may be null, with the next.
  FitOutput<GroupCell> matrix;
  FitOutput<Cell> gaps;  // Each cell of the matrix minus its mirror image.
};

void estimate_groups(const Sample& sample, PairOptions options, const RankedGroups& groups,
                     const GroupFitOutput& out, Workers& workers);

}  // namespace concordant
