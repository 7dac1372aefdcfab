// C for each column of a matrix, read where it lies.
#pragma once

#include <functional>

#include "pairs/sample_pairs.hpp"

namespace concordant {

// Only doubles, so that a table of them is a plain array.
struct ColumnScore {
  double comparable = 0;
  double net = 0;
  double variance = 0;  // With the next two, as in Spread.
  double shares = 0;
  double squared_shares = 0;
  double missing = 0;  // Rows.
  double weight = 0;   // Of the events, as in EventSizes.
  double squared_weight = 0;
  double tied_risk = 0;
  double typical_pair_weight = 0;
  double shuffled_variance = 0;  // With the next, as in ShuffledNet.
  double shuffled_third_moment = 0;
};

inline constexpr Key kMissingKey = 0;  // Below the key of every number that a matrix may hold.

struct ScoreMatrix {
  std::size_t columns;
  // Writes the keys of these columns one after another, each by the sample's rows.
  std::function<void(Range columns, Key* keys)> load;
};

// A missing row weighs nothing in its column. That leaves a rule's weights for time as they were.
void screen_columns(const Sample& sample, const PairRule& rule, const ScoreMatrix& matrix,
                    bool high_is_risk, bool with_variance, ColumnScore* scores, Workers& workers);

}  // namespace concordant
