// How a sample's clusters lie in its strata. Rows without weight take no part.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

// Flags the positions whose stratum lies wholly in one cluster, or with `groups`, which are by
// position, whose group does so within the stratum. It is empty if there is none.
Buffer<Flag> find_in_one_cluster(const SortedSample& sample, const Row* groups,
                                 std::size_t group_count);

// Rows or clusters, numbered from 0 within each stratum as they first occur there.
struct NumberedInStrata {
  Buffer<Row> by_position;
  std::vector<Row> counts;
};

// `labels` are by position, and below `count`.
NumberedInStrata number_within_strata(const SortedSample& sample, const Row* labels,
                                      std::size_t count);

}  // namespace concordant
