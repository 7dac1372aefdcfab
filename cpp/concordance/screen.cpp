#include "concordance/screen.hpp"

#include "sample/strata.hpp"

namespace concordant {

void estimate_screen(const Sample& sample, PairOptions options, const ScoreMatrix& matrix,
                     bool high_is_risk, bool can_shuffle, const EstimateOutput<ColumnEstimate>& out,
                     Workers& workers) {
  const Pairs pairs(sample, options, workers);
  screen_columns(pairs.sample, pairs.rule, matrix, {high_is_risk, out.with_errors, can_shuffle},
                 out.overall, workers);
  if (!out.strata) return;
  blank_strata(out, sample);
  for_each_alone(sample, workers, [&](std::size_t s, const Sample& alone, Workers& task_workers) {
    const auto load = [&](Range columns, std::span<const Row>, Key* keys) {
      matrix.load(columns, alone.rows_in_whole(), keys);
    };
    estimate_screen(alone, options, {matrix.columns, load}, high_is_risk, can_shuffle,
                    part_of(out, s), task_workers);
  });
}

}  // namespace concordant
