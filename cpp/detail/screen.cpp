#include "detail/screen.hpp"

#include <vector>

#include "base/buffer.hpp"
#include "pairs/events.hpp"
#include "pairs/pair_influence.hpp"

namespace concordant {
namespace {

template <class Weight, class Total>
struct Sums {
  ColumnScore score(const Sample& sample, const PairRule& rule, std::span<const Key> keys,
                    bool high_is_risk, bool with_variance, Workers& team) {
    RowSums<Weight> sums;
    if (with_variance)
      sums = {comparable.at_least(sample.size()), net.at_least(sample.size()), true};
    totals.resize(sample.strata());
    add_pairs(sample, keys, high_is_risk, rule, sums, totals.data(), team);
    PairTotals<Total> all;
    for (const auto& each : totals) all += each;
    const Spread spread = with_variance ? sum_pair_influence(sample, totals.data(), sums.comparable,
                                                             sums.net, {}, team)
                                        : Spread{};
    return {static_cast<double>(all.comparable), static_cast<double>(all.net), spread.variance,
            spread.shares, spread.squared_shares};
  }

  Buffer<Weight> comparable, net;
  std::vector<PairTotals<Total>> totals;
};

struct Scratch {
  Buffer<Key> keys;
  Buffer<double> weights;
  std::vector<EventSizes> events;
  Sums<std::int32_t, std::int64_t> whole;
  Sums<double, double> real;
};

ColumnScore score_column(Sample sample, const PairRule& rule, std::span<const Key> keys,
                         bool high_is_risk, bool with_variance, Scratch& scratch, Workers& team) {
  const auto missing = std::count(keys.begin(), keys.end(), kMissingKey);
  if (missing > 0) {
    double* weights = scratch.weights.at_least(sample.size());
    gather(keys.data(), sample.order,
           [&](std::size_t p, Key key) { weights[p] = sample.weight(p) * (key != kMissingKey); });
    sample.weights = weights;
  }
  ColumnScore score =
      rule.in_whole_numbers(sample)
          ? scratch.whole.score(sample, rule, keys, high_is_risk, with_variance, team)
          : scratch.real.score(sample, rule, keys, high_is_risk, with_variance, team);
  score.missing = static_cast<double>(missing);
  scratch.events.resize(sample.strata());
  measure_events(sample, rule.last, rule.say, scratch.events.data(), team);
  for (const EventSizes& each : scratch.events) {
    score.weight += each.weight;
    score.squared_weight += each.squared_weight;
  }
  return score;
}

}  // namespace

void screen_columns(const Sample& sample, const PairRule& rule, const ScoreMatrix& matrix,
                    bool high_is_risk, bool with_variance, ColumnScore* scores, Workers& workers) {
  // Neighbouring columns of a row-major matrix share cache lines, so short ones load together.
  const std::size_t width = sample.rows <= (1 << 15) ? 16 : 1;
  PerWorker<Scratch> scratch(workers);
  const auto score_block = [&](std::size_t block, Workers& team, unsigned worker) {
    const Range columns{block * width, std::min((block + 1) * width, matrix.columns)};
    Key* keys = scratch[worker].keys.at_least(width * sample.rows);
    matrix.load(columns, keys);
    for (std::size_t c = columns.begin; c < columns.end; ++c, keys += sample.rows) {
      scores[c] = score_column(sample, rule, {keys, sample.rows}, high_is_risk, with_variance,
                               scratch[worker], team);
    }
  };
  for_each_or_share((matrix.columns + width - 1) / width, 1, workers, score_block);
}

}  // namespace concordant
