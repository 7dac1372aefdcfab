// C for each column of a matrix, finished.
#pragma once

#include "detail/screen.hpp"
#include "statistics/pairs.hpp"

namespace concordant {

void fit_screen(const Sample& sample, PairOptions options, const ScoreMatrix& matrix,
                bool high_is_risk, bool can_shuffle, const FitOutput<ColumnCell>& out,
                Workers& workers);

}  // namespace concordant
