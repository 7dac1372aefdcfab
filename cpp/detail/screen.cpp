#include "detail/screen.hpp"

#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "detail/permutation.hpp"
#include "pairs/events.hpp"
#include "pairs/pair_influence.hpp"
#include "pairs/pair_weights.hpp"

namespace concordant {
namespace {

template <class Weight, class Total>
struct Sums {
  ColumnScore score(const Sample& sample, const PairRule& rule, std::span<const Key> keys,
                    bool with_variance, TableMoments* of_scores, Workers& team) {
    RowSums<Weight> sums;
    if (with_variance)
      sums = {comparable.at_least(sample.size()), net.at_least(sample.size()), true, of_scores};
    totals.resize(sample.strata());
    add_pairs(sample, keys, true, rule, sums, totals.data(), team);
    PairTotals<Total> all;
    for (const auto& each : totals) all += each;
    const Spread spread = with_variance ? sum_pair_influence(sample, totals.data(), sums.comparable,
                                                             sums.net, {}, team)
                                        : Spread{};
    return {.comparable = static_cast<double>(all.comparable),
            .net = static_cast<double>(all.net),
            .variance = spread.variance,
            .shares = spread.shares,
            .squared_shares = spread.squared_shares,
            .tied_risk = static_cast<double>(all.tied_risk)};
  }

  Buffer<Weight> comparable, net;
  std::vector<PairTotals<Total>> totals;
};

struct Scratch {
  Buffer<Key> keys;
  Buffer<double> weights;
  Shuffler shuffler;
  std::vector<TableMoments> of_scores;
  Sums<std::int32_t, std::int64_t> whole;
  Sums<double, double> real;
};

// What all columns without a gap share.
struct OutcomeSums {
  OutcomeSums(const Sample& sample, const PairRule& rule, bool with_moments, Workers& workers) {
    std::vector<EventSizes> by_stratum(sample.strata());
    measure_events(sample, rule.last, rule.say, by_stratum.data(), workers);
    for (const EventSizes& each : by_stratum) events += each;
    if (!with_moments) return;
    moments = outcome_moments(sample, rule);
    pair_weight = typical_pair_weight(sample, rule);
  }

  EventSizes events;
  std::vector<TableMoments> moments;
  double pair_weight = 0;
};

ColumnScore score_column(Sample sample, const PairRule& rule, const OutcomeSums& of_all_rows,
                         std::span<const Key> keys, bool high_is_risk, bool with_variance,
                         Scratch& scratch, Workers& team) {
  const auto missing = std::count(keys.begin(), keys.end(), kMissingKey);
  std::optional<OutcomeSums> of_own_rows;
  if (missing > 0) {
    double* weights = scratch.weights.at_least(sample.size());
    gather(keys.data(), sample.order,
           [&](std::size_t p, Key key) { weights[p] = sample.weight(p) * (key != kMissingKey); });
    sample.weights = weights;
    of_own_rows.emplace(sample, rule, with_variance, team);
  }
  scratch.of_scores.assign(sample.strata(), {});
  TableMoments* of_scores = scratch.of_scores.data();
  ColumnScore score = rule.in_whole_numbers(sample)
                          ? scratch.whole.score(sample, rule, keys, with_variance, of_scores, team)
                          : scratch.real.score(sample, rule, keys, with_variance, of_scores, team);
  if (!high_is_risk) score.net = -score.net;
  score.missing = static_cast<double>(missing);
  const OutcomeSums& outcome = of_own_rows ? *of_own_rows : of_all_rows;
  score.weight = outcome.events.weight;
  score.squared_weight = outcome.events.squared_weight;
  if (!with_variance) return score;
  const ShuffledNet shuffled =
      scratch.shuffler.moments(sample, outcome.moments, scratch.of_scores, keys, team);
  score.typical_pair_weight = outcome.pair_weight;
  score.shuffled_variance = shuffled.variance;
  score.shuffled_third_moment = shuffled.third_moment;
  return score;
}

}  // namespace

void screen_columns(const Sample& sample, const PairRule& rule, const ScoreMatrix& matrix,
                    bool high_is_risk, bool with_variance, ColumnScore* scores, Workers& workers) {
  // Neighbouring columns of a row-major matrix share cache lines, so short ones load together.
  const std::size_t width = sample.rows <= (1 << 15) ? 16 : 1;
  const OutcomeSums outcome(sample, rule, with_variance, workers);
  PerWorker<Scratch> scratch(workers);
  const auto score_block = [&](std::size_t block, Workers& team, unsigned worker) {
    const Range columns{block * width, std::min((block + 1) * width, matrix.columns)};
    Key* keys = scratch[worker].keys.at_least(width * sample.rows);
    matrix.load(columns, keys);
    for (std::size_t c = columns.begin; c < columns.end; ++c, keys += sample.rows) {
      scores[c] = score_column(sample, rule, outcome, {keys, sample.rows}, high_is_risk,
                               with_variance, scratch[worker], team);
    }
  };
  for_each_or_share((matrix.columns + width - 1) / width, 1, workers, score_block);
}

}  // namespace concordant
