#include "concordance/screen.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "inference/distributions.hpp"
#include "inference/intervals.hpp"
#include "pairs/finish.hpp"
#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"
#include "pairs/weight_sums.hpp"
#include "sample/strata.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/sort.hpp"

namespace concordant {
namespace {

// The spread of concordant minus discordant pairs when scores are shuffled within strata.
//
// Net concordance is a sum over pairs of a_ij b_ij, with a_ij the pair's weight, signed by who
// fails first, and b_ij the sign of the scores' difference. Its moments follow from those of the
// two tables.

struct ShuffledNet {
  double variance = 0;
  double third_moment = 0;
};

// Keeps its memory from one column to the next.
class Shuffler {
 public:
  // `scores` are by row. `of_scores` has table b for each stratum whose pairs were counted on just
  // the rows that take part.
  ShuffledNet moments(const SortedSample& sample, std::span<const TableMoments> outcome,
                      std::span<const TableMoments> of_scores, std::span<const Key> scores,
                      Workers& workers);

 private:
  TableMoments score_moments(std::span<const Key> scores, const double* copies, double all,
                             Workers& workers);

  Buffer<Key> scores_;
  Buffer<double> copies_;
  BucketSorter sorter_;
};

bool takes_part(const SortedSample& sample, std::size_t position) {
  return !is_entry(sample.marks[position]) && sample.weight(position) > 0;
}

// The variance is exact, and the skewness is that of the sum of the row sums' products.
ShuffledNet of_stratum(const TableMoments& a, const TableMoments& b) {
  const double n = a.rows;
  if (n < 2) return {};
  double variance = a.squared_cells * b.squared_cells / (2 * n * (n - 1));
  if (n == 2) return {variance, 0};
  variance += (a.squared_row_sums - a.squared_cells) * (b.squared_row_sums - b.squared_cells) /
              (n * (n - 1) * (n - 2));
  variance = std::max(variance, 0.0);
  const double of_products = a.squared_row_sums * b.squared_row_sums / (n - 1);
  const double scale = variance * reciprocal(of_products);
  const double third = n * a.cubed_row_sums * b.cubed_row_sums / ((n - 1) * (n - 2));
  return {variance, third * scale * std::sqrt(scale)};
}

// For each stratum, the table a.
std::vector<TableMoments> outcome_moments(const SortedSample& sample, const PairRule& rule) {
  std::vector<TableMoments> moments(sample.strata());
  const Buffer<double> leads(sample.rows);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    TableMoments& a = moments[s];
    a.squared_cells = 2 * weigh_pairs(sample, rule, s).squared;
    fill_leads(sample, rule, s, leads.data());
    for (auto [p, end] = sample.stratum(s); p < end; ++p) {
      if (!takes_part(sample, p)) continue;
      const double copies = sample.copies(p), lead = leads[sample.order[p]] / copies;
      a.rows += copies;
      a.squared_row_sums += copies * lead * lead;
      a.cubed_row_sums += copies * lead * lead * lead;
    }
  }
  return moments;
}

TableMoments Shuffler::score_moments(std::span<const Key> scores, const double* copies, double all,
                                     Workers& workers) {
  TableMoments sums;
  const auto add_in_order = [&](const auto& row_at) {
    double tied = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      tied += copies[row_at(i)];
      if (i + 1 == scores.size() || scores[row_at(i + 1)] != scores[row_at(i)])
        sums.add_level(sums.rows, std::exchange(tied, 0), all);
    }
    return sums;
  };
  if (scores.size() <= kFitsInCache)
    return add_in_order(
        [order = sorter_.order(scores)](std::size_t i) { return order[i].index(); });
  const Buffer<Row> order(scores.size());
  const Buffer<Mark> marks(scores.size());
  sort_rows(scores, {}, order.data(), marks.data(), workers);
  return add_in_order([&](std::size_t i) { return order[i]; });
}

ShuffledNet Shuffler::moments(const SortedSample& sample, std::span<const TableMoments> outcome,
                              std::span<const TableMoments> of_scores, std::span<const Key> scores,
                              Workers& workers) {
  ShuffledNet net;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    if (outcome[s].squared_cells <= 0) continue;
    const Range stratum = sample.stratum(s);
    TableMoments b = of_scores[s];
    if (b.rows != outcome[s].rows || b.rows != static_cast<double>(stratum.size())) {
      Key* const chosen = scores_.at_least(stratum.size());
      double* const copies = copies_.at_least(stratum.size());
      std::size_t count = 0;
      for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
        chosen[count] = scores[sample.order[p]];
        copies[count] = sample.copies(p);
        count += takes_part(sample, p);
      }
      b = score_moments({chosen, count}, copies, outcome[s].rows, workers);
    }
    const ShuffledNet part = of_stratum(outcome[s], b);
    net = {net.variance + part.variance, net.third_moment + part.third_moment};
  }
  return net;
}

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
