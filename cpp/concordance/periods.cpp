#include "concordance/periods.hpp"

#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"
#include "sample/strata.hpp"

namespace concordant {
namespace {

// With some options, the rows that outlast a period cannot be summed as a whole.
template <class Weight, class Total>
void one_by_one(const Pairs& pairs, const Column& score, bool high_is_risk,
                std::span<const Key> edges, const PeriodFinisher& finish,
                const EstimateOutput<PeriodEstimate>& out, Workers& workers) {
  const SortedSample& sample = pairs.sample;
  const Buffer<Weight> comparable(sample.size()), net(sample.size());
  std::vector<PairTotals<Total>> totals(sample.strata());
  std::vector<Row> first(sample.strata()), last(sample.strata());
  for (std::size_t period = 0; period < out.count; ++period) {
    for (std::size_t s = 0; s < sample.strata(); ++s) {
      first[s] = first_after(sample, s, edges[period]);
      last[s] = first_after(sample, s, edges[period + 1]);
    }
    const PairRule rule = pairs.between(first, last);
    add_pairs(sample, score, high_is_risk, rule,
              RowSums<Weight>{comparable.data(), net.data(), true}, totals.data(), workers);
    const InfluenceOutput wanted{.by_row =
                                     out.by_row ? out.by_row + period * sample.rows : nullptr};
    const InfluenceSums influence =
        sum_pair_influence(sample, totals.data(), comparable.data(), net.data(), wanted, workers);
    PairTotals<Total> all;
    for (const auto& each : totals) all += each;
    out.overall[period] = finish(static_cast<double>(all.net), static_cast<double>(all.comparable),
                                 influence, measure_all_events(sample, rule, workers));
    workers.poll();
  }
}

bool needs_rows(const Pairs& pairs, const EstimateOutput<PeriodEstimate>& out) {
  return pairs.rule.uno.hazard_ratio || out.by_row ||
         (pairs.sample.has_clusters && out.with_errors);
}

// One sweep over the ranks, or if those are null, a count by score for each period.
void fill_periods(const Sample& given, const Pairs& pairs, const Column& score, bool high_is_risk,
                  const Rank* ranks, std::span<const Key> edges,
                  const EstimateOutput<PeriodEstimate>& out, Workers& workers) {
  const SortedSample& sample = pairs.sample;
  const PeriodFinisher finish{{sample, pairs.rule}, pairs.weight_exponent};
  if (ranks) {
    return fill_period_table(sample, given.other_ends(workers), pairs.rule, ranks,
                             {sample, sample.times(), edges}, finish, out.overall, workers);
  }
  const auto run = pairs.rule.in_whole_numbers(sample) ? one_by_one<std::int32_t, std::int64_t>
                                                       : one_by_one<double, double>;
  run(pairs, score, high_is_risk, edges, finish, out, workers);
}

}  // namespace

void estimate_periods(const Sample& given, PairOptions options, const Column& score,
                      bool high_is_risk, std::span<const Key> edges,
                      const EstimateOutput<PeriodEstimate>& out, Workers& workers) {
  const Pairs pairs(given, options, workers);
  Buffer<Rank> ranks;
  if (takes_period_sweep(needs_rows(pairs, out))) {
    ranks = Buffer<Rank>(pairs.sample.size());
    find_ranks(pairs.sample, score, high_is_risk, ranks.data(), workers);
  }
  fill_periods(given, pairs, score, high_is_risk, ranks.data(), edges, out, workers);
  if (!out.strata) return;
  blank_strata(out, given);
  for_each_alone(given, workers, [&](std::size_t s, const Sample& alone, Workers& task_workers) {
    std::vector<Key> keys(ranks.data() ? 0 : alone.rows());
    score.gather(alone.rows_in_whole().first(keys.size()), keys.data());
    const Rank* in_stratum = ranks.data() ? ranks.data() + pairs.sample.bounds[s] : nullptr;
    fill_periods(alone, Pairs(alone, options, task_workers), std::span<const Key>(keys),
                 high_is_risk, in_stratum, edges, part_of(out, s), task_workers);
  });
}

}  // namespace concordant
