// C for each column of a matrix, finished.
#pragma once

#include "concordance/by_column.hpp"
#include "concordance/pair_options.hpp"

namespace concordant {

void estimate_screen(const Sample& sample, PairOptions options, const ScoreMatrix& matrix,
                     bool high_is_risk, bool can_shuffle, const EstimateOutput<ColumnEstimate>& out,
                     Workers& workers);

}  // namespace concordant
