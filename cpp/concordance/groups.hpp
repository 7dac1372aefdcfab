// C within and between groups, finished.
#pragma once

#include "concordance/by_group.hpp"
#include "concordance/pair_options.hpp"
#include "inference/estimate.hpp"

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

struct GroupEstimate {
  Estimate common;
  double pairs;
};

struct GroupEstimates {
  EstimateOutput<GroupEstimate> pooled;  // Two estimates: within groups, and between them.
  // The event's group by the partner's. Its records may be null, with the next.
  EstimateOutput<GroupEstimate> matrix;
  EstimateOutput<Estimate> gaps;  // Each cell of the matrix minus its mirror image.
};

void estimate_groups(const Sample& sample, PairOptions options, const RankedGroups& groups,
                     const GroupEstimates& out, Workers& workers);

}  // namespace concordant
