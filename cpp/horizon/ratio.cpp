#include "horizon/ratio.hpp"

#include "inference/small_strata.hpp"

namespace concordant {
namespace {

bool has_pairs(const HorizonSizes& sizes) {
  return sizes.is_followed && sizes.cases * sizes.controls > 0;
}

// riskRegression divides the influences' squares by n - 1.
double correction(double rows) { return std::sqrt(rows / std::max(rows - 1, 1.0)); }

void scale(double* values, Range some, double factor, Workers& workers) {
  if (!values) return;
  for_each_chunk(some, workers, [=](Range chunk) {
    for (double& each : std::span(values + chunk.begin, chunk.size())) each *= factor;
  });
}

void scale_influence(const Timeline& timeline, double factor,
                     const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
  scale(out.by_unit, {0, timeline.unit_count}, factor, workers);
  const bool is_defined = !std::isnan(out.overall->common.estimate);
  scale(out.by_row, {0, timeline.rows}, is_defined ? factor : kNaN, workers);
}

// Some strata at one horizon, taken together.
struct Together {
  Together(std::span<const HorizonSizes> sizes, std::span<const Term> by_stratum,
           AcrossStrata across) {
    const bool only_with_pairs =
        across != AcrossStrata::kMean && std::any_of(sizes.begin(), sizes.end(), has_pairs);
    is_followed = std::any_of(sizes.begin(), sizes.end(), std::mem_fn(&HorizonSizes::is_followed));
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      const HorizonSizes& stratum = sizes[s];
      all += stratum;
      lacks_weights |= stratum.lacks_weights && (sizes.size() == 1 || !is_followed);
      if (is_followed && !stratum.is_followed) continue;
      totals += by_stratum[s];
      followed += stratum;
      ++strata;
      if (has_pairs(stratum) || !only_with_pairs) counted += stratum;
      if (is_followed)
        squared_pairs += stratum.squared_case_weight * stratum.squared_control_weight;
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
  bool is_followed, lacks_weights = false;
};

HorizonEstimate estimate_of(const Together& strata, InfluenceSums influence, AcrossStrata across,
                            const WeightedCohort& at) {
  const bool is_mean = across == AcrossStrata::kMean;
  const bool is_defined =
      !strata.lacks_weights && strata.totals.denominator > 0 && (strata.is_followed || !is_mean);
  const double ratio = strata.totals.numerator / strata.totals.denominator;
  const double estimate = !is_defined ? kNaN : is_mean ? ratio : std::min(ratio, 1.0);

  const HorizonSizes& sizes = strata.counted;
  const double cases = effective_count(sizes.case_weight, sizes.squared_case_weight);
  const double controls = effective_count(sizes.control_weight, sizes.squared_control_weight);
  const double events = across == AcrossStrata::kShare
                            ? effective_count(influence.shares, influence.squared_shares)
                            : std::min(cases, controls);
  Estimate record = concordant::estimate_of(estimate, influence, events, at.timeline.has_clusters);
  record.std_error *= correction(strata.followed.rows);
  record.size.rows = effective_count(sizes.case_weight + sizes.control_weight,
                                     sizes.squared_case_weight + sizes.squared_control_weight);
  if (at.has_cox_weights) record.size.unaccounted = strata.unaccounted();
  return {record,
          static_cast<std::int64_t>(sizes.cases),
          static_cast<std::int64_t>(sizes.controls),
          cases,
          controls,
          (is_mean ? strata.followed : strata.all).case_weight,
          (is_mean ? strata.followed : strata.all).control_weight,
          strata.is_followed,
          strata.lacks_weights};
}

}  // namespace

void RatioSums::find(const CasesAndControls& at, const HorizonMetric& metric, bool with_terms,
                     Workers& workers) {
  if (with_terms && !terms) terms = (room_ = Buffer<Term>(at.timeline.size())).data();
  totals.assign(at.timeline.strata(), {});
  for_each_stratum(at.timeline, workers, [&](std::size_t s, Range slots, Workers& task_workers) {
    if (at.sizes[s].is_followed) {
      totals[s] = metric(at, s, terms, task_workers);
      if (terms) at.add_censoring_effect(s, terms, task_workers);
    } else if (terms) {
      std::fill_n(terms + slots.begin, slots.size(), Term{});
    }
  });
}

void write_ratio(const WeightedCohort& at, std::span<const Term> totals, InfluenceSums overall,
                 std::span<const InfluenceSums> by_stratum, AcrossStrata across,
                 const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
  const std::span<const HorizonSizes> sizes = at.sizes;
  for (std::size_t s = 0; out.strata && s < sizes.size(); ++s) {
    const Together alone(sizes.subspan(s, 1), totals.subspan(s, 1), across);
    out.strata[s * out.stratum_stride] =
        estimate_of(alone, by_stratum.empty() ? overall : by_stratum[s], across, at);
    scale(out.by_position, at.timeline.stratum(s), correction(sizes[s].rows), workers);
  }

  const Together all(sizes, totals, across);
  *out.overall = estimate_of(all, overall, across, at);
  if (across == AcrossStrata::kPairs && !at.timeline.in_one_cluster) {
    const double share = reciprocal(all.totals.denominator);
    out.overall->common.size.counted_twice =
        typically_counted_twice(all.squared_pairs * share * share, overall.squared_shares,
                                kCorrelationInAuc, std::max<std::size_t>(all.strata, 1));
  }
  scale_influence(at.timeline, correction(all.followed.rows), out, workers);
}

void finish_ratio(const WeightedCohort& at, const RatioSums& sums, AcrossStrata across,
                  const EstimateOutput<HorizonEstimate>& out, Workers& workers,
                  const CellResiduals* residuals) {
  const auto term_at = [terms = sums.terms](std::size_t slot) { return terms[slot]; };
  finish_ratio(at, sums.totals, term_at, across, out, workers, residuals);
}

void estimate_ratio(const CasesAndControls& at, const HorizonMetric& metric, AcrossStrata across,
                    const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
  RatioSums sums;
  sums.find(at, metric, out.needs_influence(), workers);
  finish_ratio(at, sums, across, out, workers);
}

void scale_overall(const Timeline& timeline, double factor,
                   const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
  out.overall->common.estimate *= factor;
  out.overall->common.std_error *= factor;
  scale_influence(timeline, factor, out, workers);
}

void measure_horizons(const Horizons& horizons, const EstimateOutput<HorizonEstimate>& out,
                      Workers& workers) {
  const std::vector<Term> no_totals(horizons.sample.strata());
  const auto measure = [&](std::size_t h, const WeightedCohort& at) {
    write_ratio(at, no_totals, {}, {}, AcrossStrata::kPairs, out.only(h), workers);
  };
  const LifeTable* table = horizons.table(1, false, workers);
  if (!table) return horizons.for_each(workers, measure);
  for (std::size_t h = 0; h < horizons.size(); ++h)
    measure(h, CasesAndControls(*table, horizons.times[h], workers));
}

}  // namespace concordant
