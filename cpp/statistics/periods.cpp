#include "statistics/periods.hpp"

#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {
namespace {

// With some options, the rows that outlast a period cannot be summed as a whole.
template <class Weight, class Total>
void one_by_one(const Pairs& pairs, const Column& score, bool high_is_risk,
                std::span<const Key> edges, const PeriodFinisher& finish,
                const FitOutput<PeriodCell>& out, Workers& workers) {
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
    out.cells[period] = finish(static_cast<double>(all.net), static_cast<double>(all.comparable),
                               influence, measure_all_events(sample, rule, workers));
    workers.poll();
  }
}

}  // namespace

void fit_periods(const Sample& given, PairOptions options, const Column& score, bool high_is_risk,
                 std::span<const Key> edges, const FitOutput<PeriodCell>& out, Workers& workers) {
  const Pairs pairs(given, options, workers);
  const SortedSample& sample = pairs.sample;
  const PairRule& rule = pairs.rule;
  const PeriodFinisher finish{{sample, rule}, sample.has_clusters, pairs.weight_exponent};
  if (rule.uno.hazard_ratio || rule.has_competing || out.by_row ||
      (sample.has_clusters && out.with_errors)) {
    const auto run = rule.in_whole_numbers(sample) ? one_by_one<std::int32_t, std::int64_t>
                                                   : one_by_one<double, double>;
    return run(pairs, score, high_is_risk, edges, finish, out, workers);
  }
  const Buffer<Rank> ranks(sample.size());
  find_ranks(sample, score, high_is_risk, ranks.data(), workers);
  fill_period_table(sample, given.other_ends(workers), rule, ranks.data(),
                    {sample, sample.times(), edges}, finish, out.cells, workers);
}

}  // namespace concordant
