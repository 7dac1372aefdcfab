// C for the pairs whose event is in one group and whose partner is in another, or the same.
#pragma once

#include "concordance/ranks.hpp"
#include "inference/influence.hpp"
#include "pairs/events.hpp"

namespace concordant {

struct GroupSums {
  Term totals{};  // Half the net pairs, and the comparable ones.
  InfluenceSums influence;
  double of_difference = 0;  // The variance of this cell minus its mirror image.
  EventSizes events;         // Those that it may draw on.
};

struct Groups {
  const Row* of_position;
  std::size_t count;
  const Flag*
      in_one_cluster;  // As find_in_one_cluster flags them for these groups; null if none is.
};

struct GroupOutput {
  GroupSums* pooled;  // Two: the pairs within groups, and those between them.
  double* by_row;     // Their influences, one after the other. It may be null.
  GroupSums* matrix;  // The event's group by the partner's. It may be null.
};

void fill_group_sums(const SortedSample& sample, const PairRule& rule, const Rank* ranks,
                     Groups groups, const GroupOutput& out, Workers& workers);

}  // namespace concordant
