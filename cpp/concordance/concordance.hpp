// Harrell's C and its relatives, finished.
#pragma once

#include <functional>

#include "concordance/pair_options.hpp"
#include "pairs/by_score.hpp"
#include "pairs/finish.hpp"
#include "pairs/pair_counts.hpp"
#include "sample/pairing.hpp"

namespace concordant {

// Counts are std::int64_t where every pair weighs 1, and otherwise double.
template <class Count>
struct ConcordanceEstimate {
  Estimate common;
  Count concordant, discordant, tied_risk, tied_time, tied_both;
  std::int64_t n_events, n_events_to_tau;
};

inline bool counts_are_whole(const Cohort& sample, PairOptions options) {
  return !sample.has_weights() && options.weighting == Weighting::kHarrell;
}

// `score` is by row.
template <class Count>
void estimate_concordance(const Sample& sample, PairOptions options, const Column& score,
                          bool high_is_risk, const EstimateOutput<ConcordanceEstimate<Count>>& out,
                          Workers& workers);

template <class Count>
void estimate_concordances(const Sample& sample, PairOptions options,
                           std::span<const Column> scores, bool high_is_risk,
                           const ModelsOutput<ConcordanceEstimate<Count>>& out, Workers& workers) {
  const Pairing pairing(sample, out);
  for (std::size_t m = 0; m < scores.size(); ++m)
    estimate_concordance(sample, options, scores[m], high_is_risk, pairing[m], workers);
  pairing.pair(0, workers);
}

// Predicted survival, with a column for each time of a grid.
struct SurvivalCurves {
  std::span<const Key> starts;  // For each time of the grid, the sample's first time not before it.
  const double* times;
  std::function<StridedColumn(std::size_t)>
      column;  // By row. It is valid until the next is asked for.
};

template <class Count>
void estimate_antolini(const Sample& sample, PairOptions options, const SurvivalCurves& curves,
                       const EstimateOutput<ConcordanceEstimate<Count>>& out, Workers& workers);

// Concordant, discordant, tied in the score, tied in time, and tied in both. Unless the totals
// `are_whole`, what their rounding leaves of a count of 0 is dropped.
using FiveCounts = std::array<DoubleDouble, 5>;
FiveCounts five_counts(const PairTotals<DoubleDouble>& totals, bool are_whole);

// One machine's part of a concordance, for a sample with no option but weights. It writes by row
// the sums over the pairs that the row is in.
template <class Count, class Weight>
PairTotals<Count> sum_pairs_by_row(const Sample& sample, const Column& score, Weight* comparable,
                                   Weight* net, Workers& workers);

// From a life table, and the sums by stratum that several machines have found for a high risk.
void finish_concordance(const LifeTable& table, PairOptions options, std::span<const WideSums> sums,
                        bool high_is_risk, const EstimateOutput<ConcordanceEstimate<double>>& out,
                        Workers& workers);

}  // namespace concordant
