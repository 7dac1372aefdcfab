#include "concordance/by_column.hpp"

#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "concordance/permutation.hpp"
#include "inference/gamma.hpp"
#include "inference/intervals.hpp"
#include "pairs/finish.hpp"
#include "pairs/pair_influence.hpp"

namespace concordant {
namespace {

// Far in the tail an interval's test is too bold for rare markers, so there both tests must agree.
constexpr double kGuardedBelow = 0.01;

template <class Weight, class Total>
struct Counter {
  PairSums count(const SortedSample& sample, const PairRule& rule, std::span<const Key> keys,
                 bool with_errors, TableMoments* of_scores, Workers& task_workers) {
    RowSums<Weight> sums;
    if (with_errors)
      sums = {comparable.at_least(sample.size()), net.at_least(sample.size()), true, of_scores};
    totals.resize(sample.strata());
    add_pairs(sample, Column(keys), true, rule, sums, totals.data(), task_workers);
    PairTotals<Total> all;
    for (const auto& each : totals) all += each;
    InfluenceSums influence;
    if (with_errors)
      influence =
          sum_pair_influence(sample, totals.data(), sums.comparable, sums.net, {}, task_workers);
    return {static_cast<double>(all.net),
            static_cast<double>(all.comparable),
            influence,
            {},
            static_cast<double>(all.tied_risk)};
  }

  Buffer<Weight> comparable, net;
  std::vector<PairTotals<Total>> totals;
};

struct Scratch {
  Buffer<Key> keys;
  Buffer<double> weights;
  Shuffler shuffler;
  std::vector<TableMoments> of_scores;
  Counter<std::int32_t, std::int64_t> whole;
  Counter<double, double> real;
};

// What all columns without a gap share.
struct OutcomeSums {
  OutcomeSums(const SortedSample& sample, const PairRule& rule, Workers& workers)
      : finish(sample, rule),
        moments(outcome_moments(sample, rule)),
        events(measure_all_events(sample, rule, workers)) {}

  PairFinisher finish;
  std::vector<TableMoments> moments;
  EventSizes events;
};

double pvalue(const Estimate& record, double net, ShuffledNet shuffled, bool can_shuffle) {
  if (std::isnan(record.estimate)) return kNaN;
  const double scale = reciprocal(std::sqrt(shuffled.variance));
  const double by_shuffling =
      skewed_two_tails(net * scale, shuffled.third_moment * scale * scale * scale);
  return can_shuffle ? by_shuffling
                     : std::max(pvalue_of_ranking(record), std::min(by_shuffling, kGuardedBelow));
}

ColumnEstimate score_column(SortedSample sample, const PairRule& rule,
                            const OutcomeSums& of_all_rows, std::span<const Key> keys,
                            ScreenRequest request, Scratch& scratch, Workers& task_workers) {
  std::int64_t missing = std::count(keys.begin(), keys.end(), kMissingKey);
  if (missing > 0) {
    double* weights = scratch.weights.at_least(sample.size());
    gather(keys.data(), sample.order,
           [&](std::size_t p, Key key) { weights[p] = sample.weight(p) * (key != kMissingKey); });
    for (std::size_t p = 0; sample.counts && p < sample.size(); ++p) {
      if (!is_entry(sample.marks[p]) && keys[sample.order[p]] == kMissingKey)
        missing += static_cast<std::int64_t>(sample.counts[p]) - 1;
    }
    sample.weights = weights;
  }
  scratch.of_scores.assign(sample.strata(), {});
  const auto count = [&](auto& counter) {
    return counter.count(sample, rule, keys, request.with_errors, scratch.of_scores.data(),
                         task_workers);
  };
  PairSums sums = rule.in_whole_numbers(sample) ? count(scratch.whole) : count(scratch.real);
  const double net = sums.net;
  if (!request.high_is_risk) sums.net = -net;
  if (!request.with_errors) return {PairFinisher()(sums), kNaN, missing};

  std::optional<OutcomeSums> of_rows_of_stratum;
  const OutcomeSums& outcome =
      missing > 0 ? of_rows_of_stratum.emplace(sample, rule, task_workers) : of_all_rows;
  sums.events = outcome.events;
  const Estimate record = outcome.finish(sums);
  const ShuffledNet shuffled =
      scratch.shuffler.moments(sample, outcome.moments, scratch.of_scores, keys, task_workers);
  return {record, pvalue(record, net, shuffled, request.can_shuffle), missing};
}

}  // namespace

void screen_columns(const SortedSample& sample, const PairRule& rule, const ScoreMatrix& matrix,
                    ScreenRequest request, ColumnEstimate* estimates, Workers& workers) {
  // Neighbouring columns of a row-major matrix share cache lines, so short ones load together.
  const std::size_t width = sample.rows <= (1 << 15) ? 16 : 1;
  const OutcomeSums outcome(sample, rule, workers);
  PerWorker<Scratch> scratch(workers);
  const auto score_block = [&](std::size_t block, Workers& task_workers, unsigned worker) {
    const Range columns{block * width, std::min((block + 1) * width, matrix.columns)};
    Key* keys = scratch[worker].keys.at_least(width * sample.rows);
    matrix.load(columns, {}, keys);
    for (std::size_t c = columns.begin; c < columns.end; ++c, keys += sample.rows) {
      estimates[c] = score_column(sample, rule, outcome, {keys, sample.rows}, request,
                                  scratch[worker], task_workers);
    }
  };
  for_each_or_share((matrix.columns + width - 1) / width, 1, workers, score_block);
}

}  // namespace concordant
