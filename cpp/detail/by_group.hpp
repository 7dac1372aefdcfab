// C for the pairs whose event is in one group and whose partner is in another, or the same.
#pragma once

#include "detail/places.hpp"
#include "inference/influence.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {

// Only doubles, so that a table of them is a plain array.
struct GroupCell {
  double comparable = 0;
  double net = 0;
  double variance = 0;  // With the next two, as in Spread.
  double shares = 0;
  double squared_shares = 0;
  double of_difference = 0;  // The variance of this cell minus its mirror image.
  double weight = 0;         // Of the events that it may draw on, as in EventSizes.
  double squared_weight = 0;
};

struct Groups {
  const Row* of_position;
  std::size_t count;
  const Flag* enclosed;  // As find_enclosed flags them for these groups; null if none is.
};

struct GroupOutput {
  GroupCell* pooled;  // Two: the pairs within groups, and those between them.
  double* by_row;     // Their influences, one after the other. It may be null.
  GroupCell* matrix;  // The event's group by the partner's. It may be null.
};

void fill_group_cells(const Sample& sample, const PairRule& rule, const Place* places,
                      Groups groups, const GroupOutput& out, Workers& workers);

}  // namespace concordant
