#include "concordance/concordance.hpp"

#include "pairs/harrell.hpp"
#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"
#include "sort/inspection.hpp"

namespace concordant {
namespace {

using WholeEstimate = ConcordanceEstimate<std::int64_t>;
template <class Count>
using RowSum = std::conditional_t<std::is_integral_v<Count>, std::int32_t, double>;

DoubleDouble half(DoubleDouble count) { return {count.high / 2, count.low / 2}; }

// The five counts and C, from totals that are 2^exponent times too small.
template <class Count>
ConcordanceEstimate<Count> count_by_kind(const PairTotals<DoubleDouble>& totals, int exponent,
                                         InfluenceSums influence, const EventSizes& events,
                                         const PairFinisher& finish) {
  const auto [concordant, discordant, tied_risk, tied_time, tied_both] =
      five_counts(totals, std::is_integral_v<Count>);
  const auto scaled = [=](DoubleDouble count) {
    return exponent ? static_cast<Count>(std::ldexp(count.high, exponent))
                    : static_cast<Count>(count);
  };
  const DoubleDouble net = concordant - discordant, pairs = concordant + discordant + tied_risk;
  Estimate record = finish({net.high, pairs.high, influence, events, tied_risk.high});
  // Rounded once, so that C keeps its last digit past 2^53 pairs, and near 0.
  if (pairs.high > 0) record.estimate = ((concordant + half(tied_risk)) / pairs).high;
  return {record,
          scaled(concordant),
          scaled(discordant),
          scaled(tied_risk),
          scaled(tied_time),
          scaled(tied_both),
          static_cast<std::int64_t>(events.events),
          static_cast<std::int64_t>(events.counted)};
}

// For independent rows, from sums that take a high score for a risk.
template <class Count>
ConcordanceEstimate<Count> from_moments(WideSums sums, bool high_is_risk, int exponent,
                                        const EventSizes& events, const PairFinisher& finish) {
  const InfluenceSums influence =
      influence_from_moments(sums.totals.net, sums.totals.comparable, sums.moments);
  if (!high_is_risk) sums.totals.net = -sums.totals.net;
  return count_by_kind<Count>(sums.totals, exponent, influence, events, finish);
}

// The score travels through the one sort of the times, and no row's origin is remembered.
WholeEstimate without_sorted_sample(const OutcomeColumns& outcome, Key tau, const Column& score,
                                    bool high_is_risk, bool with_errors, Workers& workers) {
  const std::size_t rows = outcome.time.size();
  std::span<const Flag> counted(outcome.event, rows);
  EventSizes events{.events = static_cast<double>(count_flags(counted, workers))};
  events.counted = events.events;
  Buffer<Flag> up_to_tau;
  if (tau != PairOptions().tau) {
    // A later event becomes a censoring, which still serves as a partner for earlier ones.
    up_to_tau = flags_up_to(outcome.time, counted, tau, workers);
    counted = up_to_tau.span();
    events.counted = static_cast<double>(count_flags(counted, workers));
  }
  events.weight = events.squared_weight = events.counted;
  const WideSums sums = widened(harrell(outcome.time, counted, score, with_errors, workers));
  return from_moments<std::int64_t>(sums, high_is_risk, 0, events, {});
}

// `sums` are by stratum.
template <class Count>
void finish_from_table(const Timeline& sample, const CohortPairs& pairs,
                       std::span<const WideSums> sums, bool high_is_risk,
                       const EstimateOutput<ConcordanceEstimate<Count>>& out, Workers& workers) {
  std::vector<EventSizes> events(sums.size());
  measure_events(sample, pairs.rule, events.data(), workers);
  WideSums all;
  EventSizes all_events;
  const int exponent = pairs.weight_exponent;
  for (std::size_t s = 0; s < sums.size(); ++s) {
    if (out.strata)
      out.strata[s] = from_moments<Count>(sums[s], high_is_risk, exponent, events[s], {});
    all += sums[s];
    all_events += events[s];
  }
  *out.overall = from_moments<Count>(all, high_is_risk, exponent, all_events, {sample, pairs.rule});
}

template <class Count>
void from_life_table(const LifeTable& table, PairOptions options, const Column& score,
                     bool high_is_risk, const EstimateOutput<ConcordanceEstimate<Count>>& out,
                     Workers& workers) {
  const CohortPairs pairs(table, options, workers);
  std::vector<WideSums> sums;
  for (const auto& each :
       count_by_score<Count>(table.view(), pairs.rule, score, out.with_errors, workers))
    sums.push_back(widened(each));
  finish_from_table(table.view(), pairs, sums, high_is_risk, out, workers);
}

// Adds up the pairs of one score, or of several that each rank a stretch of the events.
template <class Count>
class PairCounts {
  static constexpr bool kWhole = std::is_integral_v<Count>;
  using Weight = RowSum<Count>;

 public:
  PairCounts(const Pairs& pairs, const EstimateOutput<ConcordanceEstimate<Count>>& out,
             Workers& workers)
      : pairs_(pairs),
        sample_(pairs.sample),
        out_(out),
        workers_(workers),
        totals_(sample_.strata()) {
    if (!out.needs_influence()) return;
    comparable_ = Buffer<Weight>(sample_.size());
    net_ = Buffer<Weight>(sample_.size());
    sums_ = {comparable_.data(), net_.data(), true};
  }

  void add(const StridedColumn& score, bool high_is_risk, const PairRule& rule) {
    std::vector<PairTotals<Count>> part(sample_.strata());
    add_pairs(sample_, score, high_is_risk, rule, sums_, part.data(), workers_);
    for (std::size_t s = 0; s < part.size(); ++s) totals_[s] += part[s];
    sums_.uninitialised = false;
  }

  void finish() const {
    std::vector<EventSizes> events(sample_.strata());
    measure_events(sample_, pairs_.rule, events.data(), workers_);
    PairTotals<Count> all;
    EventSizes all_events;
    for (std::size_t s = 0; s < sample_.strata(); ++s) {
      all += totals_[s];
      all_events += events[s];
    }

    // Independent rows without weights give the variance in whole numbers.
    const bool is_exact = kWhole && !sample_.units;
    std::vector<InfluenceSums> by_stratum(out_.strata ? sample_.strata() : 0);
    InfluenceSums influence;
    if (sums_ && (!is_exact || out_.strata || out_.by_unit || out_.by_row)) {
      const InfluenceOutput wanted{out_.strata ? by_stratum.data() : nullptr, out_.by_unit,
                                   out_.by_row, out_.by_position};
      influence = sum_pair_influence(sample_, totals_.data(), sums_.comparable, sums_.net, wanted,
                                     workers_);
    }
    const int exponent = pairs_.weight_exponent;
    const PairFinisher alone(sample_, pairs_.rule, 1, nullptr);
    for (std::size_t s = 0; s < by_stratum.size(); ++s)
      out_.strata[s] =
          count_by_kind<Count>(widened(totals_[s]), exponent, by_stratum[s], events[s], alone);

    const PairTotals<DoubleDouble> totals = widened(all);
    if constexpr (kWhole) {
      if (is_exact && out_.with_errors) {
        const WholeMoments moments = row_moments(comparable_.span(), sums_.net, workers_);
        influence = influence_from_moments(totals.net, totals.comparable, moments.value());
      }
    }
    const PairFinisher overall = out_.with_errors ? PairFinisher(sample_, pairs_.rule) : alone;
    *out_.overall = count_by_kind<Count>(totals, exponent, influence, all_events, overall);
  }

 private:
  const Pairs& pairs_;
  const SortedSample& sample_;
  const EstimateOutput<ConcordanceEstimate<Count>>& out_;
  Workers& workers_;
  std::vector<PairTotals<Count>> totals_;
  Buffer<Weight> comparable_, net_;
  RowSums<Weight> sums_;
};

// For each step of the grid, the nearest one in which the stratum's scores vary; itself if none.
std::vector<std::size_t> nearest_varying(const std::vector<Flag>& varies, const double* times) {
  const std::size_t steps = varies.size();
  std::vector<std::size_t> nearest(steps);
  std::size_t before = steps, after = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    if (varies[step]) before = step;
    while (after < steps && (after < step || !varies[after])) ++after;
    const bool after_is_nearer =
        after < steps &&
        (before == steps || times[after] - times[step] < times[step] - times[before]);
    nearest[step] = after_is_nearer ? after : before < steps ? before : step;
  }
  return nearest;
}

// Columns by strata: the position before which each column ranks events. The first step of the grid
// takes the time before it too.
std::vector<std::vector<Row>> ends_of_columns(const SortedSample& sample,
                                              const SurvivalCurves& curves) {
  const std::size_t steps = curves.starts.size();
  std::vector<std::vector<Flag>> varies(steps, std::vector<Flag>(sample.strata()));
  for (std::size_t k = 0; k < steps; ++k)
    find_varying_strata(sample, curves.column(k), varies[k].data());
  std::vector<std::vector<Row>> ends(steps, std::vector<Row>(sample.strata()));
  std::vector<Flag> in_stratum(steps);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    for (std::size_t k = 0; k < steps; ++k) in_stratum[k] = varies[k][s];
    const std::vector<std::size_t> chosen = nearest_varying(in_stratum, curves.times);
    for (std::size_t k = 0, step = 0; k < steps; ++k) {
      while (step < steps && chosen[step] <= k) ++step;
      ends[k][s] = step == 0       ? sample.bounds[s]
                   : step == steps ? sample.bounds[s + 1]
                                   : first_after(sample, s, curves.starts[step], true);
    }
  }
  return ends;
}

}  // namespace

FiveCounts five_counts(const PairTotals<DoubleDouble>& totals, bool are_whole) {
  const auto unless_trace = [=](DoubleDouble count, DoubleDouble of) {
    const double trace = are_whole ? 0 : kTraceOfRounding * std::abs(of.high);
    return count.high > trace ? count : DoubleDouble{};
  };
  const DoubleDouble untied = totals.comparable - totals.tied_risk;
  return {unless_trace(half(untied + totals.net), totals.comparable),
          unless_trace(half(untied - totals.net), totals.comparable),
          unless_trace(totals.tied_risk, {}),
          unless_trace(totals.tied_events - totals.tied_both, totals.tied_events),
          totals.tied_both};
}

template <class Count>
void estimate_concordance(const Sample& sample, PairOptions options, const Column& score,
                          bool high_is_risk, const EstimateOutput<ConcordanceEstimate<Count>>& out,
                          Workers& workers) {
  const bool needs_rows = out.needs_rows() || options.horizon;
  const SampleTraits traits = sample.traits();
  if constexpr (std::is_integral_v<Count>) {
    if (may_count_bare_columns(traits, needs_rows)) {
      const OutcomeColumns& outcome = sample.columns_by_row();
      if (auto codes = TimeCodes::of(outcome, CutsAt::kEventTimes, workers)) {
        record_route(Route::kEventTimeTable);
        const LifeTable table({}, std::make_shared<TimeCodes>(std::move(*codes)), {}, workers);
        return from_life_table(table, options, score, high_is_risk, out, workers);
      }
      if (takes_bare_columns()) {
        *out.overall = without_sorted_sample(outcome, options.tau, score, high_is_risk,
                                             out.with_errors, workers);
        return;
      }
    }
  }
  if (may_count_pairs_from_table(traits, needs_rows) && sample.table(workers)) {
    record_route(Route::kLifeTable);
    return from_life_table(*sample.table(workers), options, score, high_is_risk, out, workers);
  }
  const Pairs pairs(sample, options, workers);
  PairCounts<Count> counts(pairs, out, workers);
  counts.add(score, high_is_risk, pairs.rule);
  counts.finish();
}

template <class Count>
void estimate_antolini(const Sample& sample, PairOptions options, const SurvivalCurves& curves,
                       const EstimateOutput<ConcordanceEstimate<Count>>& out, Workers& workers) {
  const Pairs pairs(sample, options, workers);
  PairCounts<Count> counts(pairs, out, workers);
  std::vector<Row> first(pairs.sample.bounds.begin(), pairs.sample.bounds.end() - 1);
  std::vector<std::vector<Row>> ends = ends_of_columns(pairs.sample, curves);
  for (std::size_t k = 0; k < ends.size(); ++k) {
    const PairRule rule = pairs.between(first, ends[k]);
    if (k == 0 || first != ends[k]) counts.add(curves.column(k), false, rule);
    first = ends[k];
  }
  counts.finish();
}

void finish_concordance(const LifeTable& table, PairOptions options, std::span<const WideSums> sums,
                        bool high_is_risk, const EstimateOutput<ConcordanceEstimate<double>>& out,
                        Workers& workers) {
  const CohortPairs pairs(table, options, workers);
  std::vector<WideSums> settled(sums.begin(), sums.end());
  std::vector<LastEvent> last(settled.size());
  find_last_events(table.view(), pairs.rule.last, last.data(), workers);
  for (std::size_t s = 0; table.has_entry() && s < settled.size(); ++s) {
    // Weights that cancel at entries leave a trace, which must not pass for a pair.
    if (last[s].position < table.view().bounds[s + 1]) continue;
    settled[s] = {{{}, {}, {}, settled[s].totals.tied_events, settled[s].totals.tied_both}, {}};
  }
  finish_from_table(table.view(), pairs, settled, high_is_risk, out, workers);
}

template <class Count, class Weight>
PairTotals<Count> sum_pairs_by_row(const Sample& sample, const Column& score, Weight* comparable,
                                   Weight* net, Workers& workers) {
  const Pairs pairs(sample, {}, workers);
  const Buffer<RowSum<Count>> own_comparable(sample.rows()), own_net(sample.rows());
  PairTotals<Count> totals;
  add_pairs(pairs.sample, score, true, pairs.rule,
            RowSums<RowSum<Count>>{own_comparable.data(), own_net.data(), true}, &totals, workers);
  for (std::size_t p = 0; p < sample.rows(); ++p) {
    comparable[pairs.sample.order[p]] = own_comparable[p];
    net[pairs.sample.order[p]] = own_net[p];
  }
  return totals;
}

template PairTotals<std::int64_t> sum_pairs_by_row(const Sample&, const Column&, std::int32_t*,
                                                   std::int32_t*, Workers&);
template PairTotals<double> sum_pairs_by_row(const Sample&, const Column&, double*, double*,
                                             Workers&);
template void estimate_concordance(const Sample&, PairOptions, const Column&, bool,
                                   const EstimateOutput<WholeEstimate>&, Workers&);
template void estimate_concordance(const Sample&, PairOptions, const Column&, bool,
                                   const EstimateOutput<ConcordanceEstimate<double>>&, Workers&);
template void estimate_antolini(const Sample&, PairOptions, const SurvivalCurves&,
                                const EstimateOutput<WholeEstimate>&, Workers&);
template void estimate_antolini(const Sample&, PairOptions, const SurvivalCurves&,
                                const EstimateOutput<ConcordanceEstimate<double>>&, Workers&);

}  // namespace concordant
