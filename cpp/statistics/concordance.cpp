#include "statistics/concordance.hpp"

#include "pairs/harrell.hpp"
#include "pairs/inspection.hpp"
#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {
namespace {

using WholeCell = ConcordanceCell<std::int64_t>;
template <class Count>
using RowSum = std::conditional_t<std::is_integral_v<Count>, std::int32_t, double>;

// From exact sums. Without `moments` there is no error.
Cell cell_from_sums(DoubleDouble net, DoubleDouble comparable, const Moments<DoubleDouble>* moments,
                    const EventSizes& events) {
  const double estimate = comparable.high > 0 ? ((comparable + net) / comparable).high / 2 : kNaN;
  if (!moments) return {estimate, kNaN, {}};
  return pair_cell(estimate, influence_from_moments(net, comparable, *moments), events, false);
}

// The five counts and the estimate, from weighted totals that are 2^exponent times too small.
ConcordanceCell<double> count_by_kind(const PairTotals<double>& totals, int exponent) {
  // What is left of a subtraction at the level of its rounding is really nothing.
  const auto unless_rounding = [](double difference, double scale) {
    return difference > 0x1p-48 * std::abs(scale) ? difference : 0;
  };
  const double untied = totals.comparable - totals.tied_risk;
  const double concordant = unless_rounding((untied + totals.net) / 2, totals.comparable);
  const double discordant = unless_rounding((untied - totals.net) / 2, totals.comparable);
  const double tied_risk = unless_rounding(totals.tied_risk, 0);
  const double tied_time =
      unless_rounding(totals.tied_events - totals.tied_both, totals.tied_events);
  const double pairs = concordant + discordant + tied_risk;
  const auto scaled = [=](double count) { return std::ldexp(count, exponent); };
  return {{pairs > 0 ? (2 * concordant + tied_risk) / (2 * pairs) : kNaN, kNaN, {}},
          scaled(concordant),
          scaled(discordant),
          scaled(tied_risk),
          scaled(tied_time),
          scaled(totals.tied_both),
          0,
          0};
}

WholeCell count_by_kind(const PairTotals<std::int64_t>& totals, int) {
  const std::int64_t untied = totals.comparable - totals.tied_risk;
  const std::int64_t concordant = (untied + totals.net) / 2;
  const Cell cell = cell_from_sums(DoubleDouble::of(totals.net),
                                   DoubleDouble::of(totals.comparable), nullptr, {});
  return {cell,
          concordant,
          untied - concordant,
          totals.tied_risk,
          totals.tied_events - totals.tied_both,
          totals.tied_both,
          0,
          0};
}

ConcordanceCell<double> count_by_kind(const PairTotals<DoubleDouble>& totals, int exponent) {
  const auto& [comparable, net, tied_risk, tied_events, tied_both] = totals;
  ConcordanceCell<double> found =
      count_by_kind(PairTotals<double>{comparable.high, net.high, tied_risk.high, tied_events.high,
                                       tied_both.high},
                    exponent);
  found.cell.estimate = std::clamp(cell_from_sums(net, comparable, nullptr, {}).estimate, 0.0, 1.0);
  return found;
}

template <class Count>
ConcordanceCell<Count> with_events(ConcordanceCell<Count> found, const EventSizes& events) {
  found.n_events = static_cast<std::int64_t>(events.events);
  found.n_events_to_tau = static_cast<std::int64_t>(events.counted);
  return found;
}

Cell cell_from_moments(const PairTotals<std::int64_t>& totals, const WholeMoments& moments,
                       const EventSizes& events) {
  const Moments<DoubleDouble> exact = moments.value();
  return cell_from_sums(DoubleDouble::of(totals.net), DoubleDouble::of(totals.comparable), &exact,
                        events);
}

// The score travels through the one sort of the times, and no row's origin is remembered.
WholeCell without_sorted_sample(const OutcomeColumns& outcome, Key tau, const Column& score,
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
  HarrellSums sums = harrell(outcome.time, counted, score, with_errors, workers);
  const Cell cell = with_errors ? cell_from_moments(sums.totals, sums.moments, events) : Cell{};
  if (!high_is_risk) sums.totals.net = -sums.totals.net;
  WholeCell found = with_events(count_by_kind(sums.totals, 0), events);
  found.cell = {found.cell.estimate, cell.std_error, cell.size};
  return found;
}

template <class Sums>
auto cell_from_table(Sums sums, const EventSizes& events, bool high_is_risk,
                     const CohortPairs& pairs, const SmallStrata& small_strata) {
  const WideSums wide = widened(sums);
  const InfluenceSums influence =
      influence_from_moments(wide.totals.net, wide.totals.comparable, wide.moments);
  auto& totals = sums.totals;
  if (!high_is_risk) totals.net = -totals.net;
  auto found = with_events(count_by_kind(totals, pairs.weight_exponent), events);
  found.cell = pair_cell(found.cell.estimate, influence, events, false);
  found.cell.size.counted_twice = small_strata.counted_twice(
      static_cast<double>(totals.net), static_cast<double>(totals.tied_risk),
      static_cast<double>(totals.comparable), influence);
  return found;
}

template <class Sums, class Record>
void finish_from_table(const Timeline& sample, const CohortPairs& pairs,
                       const std::vector<Sums>& sums, bool high_is_risk,
                       const FitOutput<Record>& out, Workers& workers) {
  std::vector<EventSizes> events(sums.size());
  measure_events(sample, pairs.rule, events.data(), workers);
  Sums all;
  EventSizes all_events;
  const SmallStrata alone(sample, pairs.rule, 1, nullptr);
  for (std::size_t s = 0; s < sums.size(); ++s) {
    if (out.strata) out.strata[s] = cell_from_table(sums[s], events[s], high_is_risk, pairs, alone);
    all += sums[s];
    all_events += events[s];
  }
  *out.cells = cell_from_table(all, all_events, high_is_risk, pairs, {sample, pairs.rule});
}

template <class Count>
void from_life_table(const LifeTable& table, PairOptions options, const Column& score,
                     bool high_is_risk, const FitOutput<ConcordanceCell<Count>>& out,
                     Workers& workers) {
  const CohortPairs pairs(table, options, workers);
  const auto sums =
      count_by_score<Count>(table.view(), pairs.rule, score, out.with_errors, workers);
  finish_from_table(table.view(), pairs, sums, high_is_risk, out, workers);
}

// Adds up the pairs of one score, or of several that each rank a stretch of the events.
template <class Count>
class PairCounts {
  static constexpr bool kWhole = std::is_integral_v<Count>;
  using Weight = RowSum<Count>;

 public:
  PairCounts(const Pairs& pairs, const FitOutput<ConcordanceCell<Count>>& out, Workers& workers)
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
    std::vector<InfluenceSums> own(out_.strata ? sample_.strata() : 0);
    InfluenceSums influence;
    if (sums_ && (!is_exact || out_.strata || out_.by_unit || out_.by_row)) {
      const InfluenceOutput wanted{out_.strata ? own.data() : nullptr, out_.by_unit, out_.by_row,
                                   out_.by_position};
      influence = sum_pair_influence(sample_, totals_.data(), sums_.comparable, sums_.net, wanted,
                                     workers_);
    }
    for (std::size_t s = 0; s < own.size(); ++s)
      out_.strata[s] = cell_of(totals_[s], own[s], events[s]);

    ConcordanceCell<Count>& found = *out_.cells = cell_of(all, influence, all_events);
    if (!out_.with_errors) return;
    if constexpr (kWhole) {
      if (is_exact)
        found.cell = cell_from_moments(all, row_moments(comparable_.span(), sums_.net, workers_),
                                       all_events);
    }
    found.cell.size.counted_twice =
        SmallStrata(sample_, pairs_.rule)
            .counted_twice(static_cast<double>(all.net), static_cast<double>(all.tied_risk),
                           static_cast<double>(all.comparable), influence);
  }

 private:
  ConcordanceCell<Count> cell_of(const PairTotals<Count>& totals, InfluenceSums influence,
                                 const EventSizes& events) const {
    ConcordanceCell<Count> found =
        with_events(count_by_kind(totals, pairs_.weight_exponent), events);
    found.cell = pair_cell(found.cell.estimate, influence, events, sample_.has_clusters);
    return found;
  }

  const Pairs& pairs_;
  const SortedSample& sample_;
  const FitOutput<ConcordanceCell<Count>>& out_;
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
  std::vector<Flag> own(steps);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    for (std::size_t k = 0; k < steps; ++k) own[k] = varies[k][s];
    const std::vector<std::size_t> chosen = nearest_varying(own, curves.times);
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

template <class Count>
void fit_concordance(const Sample& sample, PairOptions options, const Column& score,
                     bool high_is_risk, const FitOutput<ConcordanceCell<Count>>& out,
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
        *out.cells = without_sorted_sample(outcome, options.tau, score, high_is_risk,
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
void fit_antolini(const Sample& sample, PairOptions options, const SurvivalCurves& curves,
                  const FitOutput<ConcordanceCell<Count>>& out, Workers& workers) {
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
                        bool high_is_risk, const FitOutput<ConcordanceCell<double>>& out,
                        Workers& workers) {
  const CohortPairs pairs(table, options, workers);
  std::vector<WideSums> own(sums.begin(), sums.end());
  std::vector<LastEvent> last(own.size());
  find_last_events(table.view(), pairs.rule.last, last.data(), workers);
  for (std::size_t s = 0; table.has_entry() && s < own.size(); ++s) {
    // Weights that cancel at entries leave a trace, which must not pass for a pair.
    if (last[s].position < table.view().bounds[s + 1]) continue;
    own[s] = {{{}, {}, {}, own[s].totals.tied_events, own[s].totals.tied_both}, {}};
  }
  finish_from_table(table.view(), pairs, own, high_is_risk, out, workers);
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
template void fit_concordance(const Sample&, PairOptions, const Column&, bool,
                              const FitOutput<WholeCell>&, Workers&);
template void fit_concordance(const Sample&, PairOptions, const Column&, bool,
                              const FitOutput<ConcordanceCell<double>>&, Workers&);
template void fit_antolini(const Sample&, PairOptions, const SurvivalCurves&,
                           const FitOutput<WholeCell>&, Workers&);
template void fit_antolini(const Sample&, PairOptions, const SurvivalCurves&,
                           const FitOutput<ConcordanceCell<double>>&, Workers&);

}  // namespace concordant
