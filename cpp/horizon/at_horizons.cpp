#include "horizon/at_horizons.hpp"

#include "inference/small_strata.hpp"

namespace concordant {
namespace {

bool has_pairs(const HorizonSizes& sizes) {
  return sizes.followed * sizes.cases * sizes.controls > 0;
}

// riskRegression divides the influences' squares by n - 1.
double correction(double rows) { return std::sqrt(rows / std::max(rows - 1, 1.0)); }

void scale(double* values, std::size_t count, double factor) {
  for (double& each : std::span(values, count)) each *= factor;
}

// Some strata at one horizon, taken together.
struct Pool {
  Pool(std::span<const HorizonSizes> sizes, std::span<const Term> of_strata, AcrossStrata across) {
    const bool only_with_pairs =
        across != AcrossStrata::kMean && std::any_of(sizes.begin(), sizes.end(), has_pairs);
    is_followed = std::any_of(sizes.begin(), sizes.end(),
                              [](const HorizonSizes& own) { return own.followed > 0; });
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      const HorizonSizes& own = sizes[s];
      all += own;
      if (is_followed && own.followed == 0) continue;
      totals += of_strata[s];
      followed += own;
      ++strata;
      if (has_pairs(own) || !only_with_pairs) counted += own;
      squared_pairs += own.followed * own.squared_case_weight * own.squared_control_weight;
    }
  }

  // As a share of the smaller of cases and controls. Kaplan-Meier weights leave none.
  double unaccounted() const {
    const double lacking =
        std::max(followed.weight - followed.case_weight - followed.control_weight, 0.0);
    return lacking * reciprocal(lacking + std::min(followed.case_weight, followed.control_weight));
  }

  Term totals{};
  HorizonSizes all, followed, counted;  // If no stratum is followed, these are alike.
  std::size_t strata = 0;               // Those that are followed.
  double squared_pairs = 0;
  bool is_followed;
};

HorizonCell cell_of(const Pool& pool, InfluenceSums influence, bool lacks_weights,
                    AcrossStrata across, const FollowedSample& sample) {
  const bool is_mean = across == AcrossStrata::kMean;
  const bool is_defined =
      !lacks_weights && pool.totals.denominator > 0 && (pool.is_followed || !is_mean);
  const double ratio = pool.totals.numerator / pool.totals.denominator;
  const double estimate = !is_defined ? kNaN : is_mean ? ratio : std::min(ratio, 1.0);

  const HorizonSizes& sizes = pool.counted;
  const double cases = effective_count(sizes.case_weight, sizes.squared_case_weight);
  const double controls = effective_count(sizes.control_weight, sizes.squared_control_weight);
  const double events = across == AcrossStrata::kShare
                            ? effective_count(influence.shares, influence.squared_shares)
                            : std::min(cases, controls);
  Cell cell = concordant::cell_of(estimate, influence, events, sample.has_clusters);
  cell.std_error *= correction(pool.followed.rows);
  cell.size.rows = effective_count(sizes.case_weight + sizes.control_weight,
                                   sizes.squared_case_weight + sizes.squared_control_weight);
  if (sample.ipcw.hazard_ratio) cell.size.unaccounted = pool.unaccounted();
  return {cell,
          static_cast<std::int64_t>(sizes.cases),
          static_cast<std::int64_t>(sizes.controls),
          cases,
          controls,
          (is_mean ? pool.followed : pool.all).case_weight,
          (is_mean ? pool.followed : pool.all).control_weight,
          pool.is_followed,
          lacks_weights};
}

}  // namespace

const LifeTable* table_for_horizons(const Sample& sample, const HorizonTimes& times,
                                    std::size_t sums, bool needs_rows, Workers& workers) {
  if (!may_sum_horizons_from_table(sample.traits(), needs_rows || !times.groups.empty()))
    return nullptr;
  const LifeTable* table = sample.table(workers);
  if (!table || !table_has_room_for(table->view().codes->cells() * sums)) return nullptr;
  record_route(Route::kLifeTable);
  return table;
}

CohortAtHorizons::CohortAtHorizons(const Cohort& given, const HorizonTimes& times,
                                   const Row* other_ends, const SharedGroups& censoring_strata,
                                   Workers& workers) {
  const IpcwArrays& weights = given.ipcw(workers);
  sample = {given.timeline(workers), weights.view(), other_ends};
  if (sample.has_entry()) emptied_ = weights.emptied;
  for (std::size_t h = 0; h < times.first.size(); ++h) {
    for (std::size_t s = 0; s < sample.strata(); ++s) {
      reached_.push_back(first_after(sample, s, times.first[h], true));
      passed_.push_back(std::max(reached_.back(), first_after(sample, s, times.last[h])));
    }
  }
  latest = std::max_element(times.last.begin(), times.last.end()) - times.last.begin();
  horizons = {times.first.size(), reached_.data(), passed_.data(),
              times.inverse.empty() ? nullptr : times.inverse.data(), times.groups};
  if (censoring_strata) {
    horizons.groups.assign(horizons.count, censoring_strata);
    find_lost_groups(*censoring_strata, workers);
  }
  if (sample.strata() == 1) return;
  for (std::size_t cell = 0; cell < reached_.size(); ++cell) {
    const std::size_t h = cell / sample.strata(), s = cell % sample.strata();
    left_out_.push_back(given.is_left_out(s) || lacks_weights(h, s));
  }
  horizons.left_out = left_out_.data();
}

void CohortAtHorizons::find_lost_groups(const CensoringGroups& groups, Workers& workers) {
  Buffer<double> weights;
  if (sample.weights) {
    weights = Buffer<double>(sample.size());
    groups.to_slots({0, sample.size()}, sample.weights, weights.data(), workers);
  }
  const FollowedSample grouped{groups.view(weights.data()), {}};
  for (std::size_t cell = 0; cell < reached_.size(); ++cell) {
    const Range stratum = sample.stratum(cell % sample.strata());
    if (!find_survivors(sample, stratum, reached_[cell], passed_[cell]).followed) continue;
    for (auto [g, end] = groups.within(stratum); g < end && !lost_.contains(cell); ++g) {
      auto [first, last] = grouped.stratum(g);
      while (last > first && grouped.weight(last - 1) == 0) --last;
      const Survivors survivors =
          find_survivors(grouped, grouped.stratum(g), groups.slot_from(g, reached_[cell]),
                         groups.slot_from(g, passed_[cell]));
      if (last == first || survivors.followed) continue;
      lost_.try_emplace(cell, Undefined::Cause::kLostGroup,
                        sample.times()[groups.position_of(last - 1)], sample.time_kind, g);
    }
    workers.poll();
  }
}

std::optional<Undefined> CohortAtHorizons::obstacle(std::size_t horizon,
                                                    std::size_t stratum) const {
  if (const auto lost = lost_.find(horizon * sample.strata() + stratum); lost != lost_.end())
    return lost->second;
  if (emptied_.empty() || emptied_[stratum] >= passed_[horizon * sample.strata() + stratum])
    return {};
  return undefined_at(Undefined::Cause::kEmptiedRiskSet, sample, emptied_[stratum]);
}

bool CohortAtHorizons::lacks_weights(std::size_t horizon, std::size_t stratum) const {
  return horizons.inverse ? horizons.inverse[horizon] == 0 : obstacle(horizon, stratum).has_value();
}

void fill_ipcw(const AtHorizons& at, std::size_t horizon, double* ipcw, Workers& workers) {
  const Buffer<CaseControlWeight> roles(at.sample.size());
  fill_case_control_weights(at.sample, at.horizons, horizon, roles.data(), workers);
  for_each_chunk(at.sample.size(), workers, [&](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p)
      ipcw[p] = (roles[p].as_case() + roles[p].as_control()) * reciprocal(at.sample.weight(p));
  });
}

Ratios::Ratios(const CohortAtHorizons& at, std::size_t count, const FitOutput<HorizonCell>& out)
    : at_(at),
      out_(out),
      totals_(count * at.sample.strata()),
      pooled_(out.count),
      by_stratum_(at.sample.strata() > 1 && out.strata ? out.count * at.sample.strata() : 0) {}

RatioOutput Ratios::output() {
  if (!out_.needs_influence()) return {totals_.data()};
  const InfluenceOutput influence{by_stratum_.empty() ? nullptr : by_stratum_.data(), out_.by_unit,
                                  out_.by_row, out_.by_position, order_};
  return {totals_.data(), out_.count, pooled_.data(), influence, out_.held};
}

void Ratios::finish(std::size_t ratio, std::size_t horizon, const HorizonSizes* sizes,
                    AcrossStrata across) const {
  const FollowedSample& sample = at_.sample;
  const std::size_t strata = sample.strata();
  const Term* totals = totals_.data() + ratio * strata;
  bool any_lacks_weights = false;
  for (std::size_t s = 0; s < strata; ++s) {
    const bool has_obstacle = at_.lacks_weights(horizon, s);
    any_lacks_weights |= has_obstacle;
    if (!out_.strata) continue;
    const InfluenceSums influence =
        by_stratum_.empty() ? pooled_[ratio] : by_stratum_[ratio * strata + s];
    out_.strata[s * out_.cells_in_stratum + ratio] = cell_of(
        Pool({sizes + s, 1}, {totals + s, 1}, across), influence, has_obstacle, across, sample);
    if (out_.by_position) {
      const Range own = sample.stratum(s);
      scale(out_.by_position + ratio % out_.held * sample.size() + own.begin, own.size(),
            correction(sizes[s].rows));
    }
  }

  const Pool pool({sizes, strata}, {totals, strata}, across);
  const bool lacks_weights = any_lacks_weights && (strata == 1 || !pool.is_followed);
  Cell& cell =
      (out_.cells[ratio] = cell_of(pool, pooled_[ratio], lacks_weights, across, sample)).cell;
  if (across == AcrossStrata::kPairs && !sample.in_one_cluster) {
    const double share = reciprocal(pool.totals.denominator);
    cell.size.counted_twice =
        typically_counted_twice(pool.squared_pairs * share * share, pooled_[ratio].squared_shares,
                                kCorrelationInAuc, std::max<std::size_t>(pool.strata, 1));
  }
  scale_influence(ratio, correction(pool.followed.rows));
}

void Ratios::scale_overall(std::size_t ratio, double factor) const {
  Cell& cell = out_.cells[ratio].cell;
  cell.estimate *= factor;
  cell.std_error *= factor;
  scale_influence(ratio, factor);
}

void Ratios::scale_influence(std::size_t ratio, double factor) const {
  const std::size_t units = at_.sample.unit_count, rows = at_.sample.rows;
  if (out_.by_unit) scale(out_.by_unit + ratio % out_.held * units, units, factor);
  const bool is_defined = !std::isnan(out_.cells[ratio].cell.estimate);
  if (out_.by_row) scale(out_.by_row + ratio * rows, rows, is_defined ? factor : kNaN);
}

namespace {

template <class At>
void estimate_metric(const At& at, const HorizonMetric& metric, AcrossStrata across,
                     const FitOutput<HorizonCell>& out, Workers& workers) {
  const std::size_t count = at.horizons.count, strata = at.sample.strata();
  std::vector<HorizonSizes> sizes(count * strata);
  Ratios ratios(at, count, out);
  evaluate_at_horizons(at.sample, at.horizons, metric, sizes.data(), ratios.output(), workers);
  for (std::size_t h = 0; h < count; ++h) ratios.finish(h, h, sizes.data() + h * strata, across);
}

}  // namespace

void estimate_at_horizons(const AtHorizons& at, const HorizonMetric& metric, AcrossStrata across,
                          const FitOutput<HorizonCell>& out, Workers& workers) {
  estimate_metric(at, metric, across, out, workers);
}

void measure_horizons(const Sample& sample, const HorizonTimes& times,
                      const FitOutput<HorizonCell>& out, Workers& workers) {
  const auto nothing = [](const StratumAtHorizon&, Term*, Workers&) { return Term{}; };
  if (const LifeTable* table = table_for_horizons(sample, times, 1, false, workers)) {
    estimate_metric(CohortAtHorizons(*table, times, workers), nothing, AcrossStrata::kPairs, out,
                    workers);
  } else {
    estimate_metric(AtHorizons(sample, times, workers), nothing, AcrossStrata::kPairs, out,
                    workers);
  }
}

}  // namespace concordant
