// C for each column of a matrix of scores, against one outcome.
#pragma once

#include <functional>

#include "concordance/pair_options.hpp"
#include "inference/estimate.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {

struct ColumnEstimate {
  Estimate common;
  double pvalue = kNaN;
  std::int64_t missing = 0;  // Rows.
};

struct ScreenRequest {
  bool high_is_risk;
  bool with_errors;
  bool can_shuffle;  // Whether a score that does not rank could as well have fallen to any other
                     // row.
};

inline constexpr Key kMissingKey = 0;  // Below the key of every number that a matrix may hold.

struct ScoreMatrix {
  std::size_t columns;
  // Writes the keys of these columns one after another, each by these of the sample's rows, or
  // if there are none, by all.
  std::function<void(Range columns, std::span<const Row> rows, Key* keys)> load;
};

// A missing row weighs nothing in its column. That leaves a rule's weights for time as they were.
void screen_columns(const SortedSample& sample, const PairRule& rule, const ScoreMatrix& matrix,
                    ScreenRequest request, ColumnEstimate* estimates, Workers& workers);

void estimate_screen(const Sample& sample, PairOptions options, const ScoreMatrix& matrix,
                     bool high_is_risk, bool can_shuffle, const EstimateOutput<ColumnEstimate>& out,
                     Workers& workers);

}  // namespace concordant
