// C by period, finished.
#pragma once

#include "concordance/by_period.hpp"
#include "concordance/pair_options.hpp"

namespace concordant {

// Period k runs from after edge k up to and including edge k + 1. `score` is by row.
void estimate_periods(const Sample& sample, PairOptions options, const Column& score,
                      bool high_is_risk, std::span<const Key> edges,
                      const EstimateOutput<PeriodEstimate>& out, Workers& workers);

}  // namespace concordant
