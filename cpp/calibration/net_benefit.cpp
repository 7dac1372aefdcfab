#include "calibration/net_benefit.hpp"

#include "calibration/benefit_influence.hpp"
#include "calibration/guide.hpp"

namespace concordant {
namespace {

// What one more case, and one more control, would weigh among the treated.
std::array<double, 2> next_weights(const RoleSizes& treated, const RoleSizes& all) {
  const auto typical = [](double squared, double total) { return squared * reciprocal(total); };
  const double of_any = typical(all.squared_cases + all.squared_controls, all.all());
  const double of_case = std::max(typical(treated.squared_cases, treated.cases),
                                  typical(all.squared_cases, all.cases));
  const double of_control = std::max(typical(treated.squared_controls, treated.controls),
                                     typical(all.squared_controls, all.controls));
  return {all.cases > 0 ? of_case : of_any, all.controls > 0 ? of_control : of_any};
}

// The weights of cases and controls from each of these rows on, and last those of all rows.
std::vector<RoleSizes> sizes_above(const RankedRisks& rows, std::span<const std::size_t> firsts,
                                   Workers& workers) {
  // Sums restart at fixed rows, so that no threshold's rounding depends on the others.
  constexpr std::size_t kBlock = 32;
  std::vector<RoleSizes> from_block(rows.size() / kBlock + 2);
  const auto up_to_next = [&](std::size_t first) {
    Workers alone;
    return rows.sizes({first, std::min((first / kBlock + 1) * kBlock, rows.size())}, alone);
  };
  for_each_chunk(rows.size(), workers, [&](Range chunk) {
    for (std::size_t b = (chunk.begin + kBlock - 1) / kBlock; b * kBlock < chunk.end; ++b) {
      from_block[b] = up_to_next(b * kBlock);
    }
  });
  for (std::size_t b = from_block.size() - 1; b-- > 0;) from_block[b] += from_block[b + 1];
  std::vector<RoleSizes> found;
  for (const std::size_t first : firsts)
    found.push_back(up_to_next(first) += from_block[first / kBlock + 1]);
  found.push_back(from_block[0]);
  return found;
}

// For each cut, those with a score above it are treated.
void estimate_net_benefit(const RankedRisks& rows, const double* cuts, const double* odds,
                          const EstimateOutput<BenefitEstimate>& out, Workers& workers) {
  std::vector<std::size_t> firsts;
  for (const double cut : std::span(cuts, out.count)) firsts.push_back(rows.first_above_score(cut));
  const std::vector<RoleSizes> above = sizes_above(rows, firsts, workers);
  const RoleSizes all = above.back();
  std::vector<Decision> decisions;
  for (std::size_t k = 0; k < out.count; ++k) {
    decisions.push_back(
        {firsts[k], odds[k], above[k], {above[k].cases - odds[k] * above[k].controls, all.all()}});
  }
  std::vector<InfluenceSums> influence(out.count);
  if (out.with_errors) influence = benefit_influence(rows, decisions, all, out.by_unit, workers);

  const double events = std::min(effective_count(all.cases, all.squared_cases),
                                 effective_count(all.controls, all.squared_controls));
  for (std::size_t k = 0; k < out.count; ++k) {
    Estimate record = estimate_of(decisions[k].totals.numerator / all.all(), influence[k], events,
                                  rows.sample().has_clusters);
    record.size.rows = effective_count(all.all(), all.squared_cases + all.squared_controls);
    const auto [of_case, of_control] = next_weights(above[k], all);
    record.size.rise = of_case / all.all();
    record.size.fall = odds[k] * of_control / all.all();
    out.overall[k] = {
        record, rows.ranking().weight({firsts[k], rows.size()}) / rows.ranking().total(),
        (all.cases - odds[k] * all.controls) / all.all(), static_cast<std::int64_t>(all.n_cases)};
  }
}

// The guides take the treated rows' own incidence. They give no standard error, so that of the
// weighted estimate serves, which tends to the same number.
void follow_guide(const GuideRows& guide, const double* cuts, std::span<const double> odds,
                  BenefitEstimate* estimates, Workers& workers) {
  // With entry, each side's size at the start of time follows from its own survival until entry.
  const bool has_entry = guide.sample.has_entry();
  const std::size_t count = odds.size(), others = has_entry ? count : 1;
  std::vector<double> above(cuts, cuts + count), up_to(count + others, kInfinity);
  above.resize(count + others, -kInfinity);
  if (has_entry) std::copy_n(cuts, count, up_to.begin() + count);
  const std::vector<GroupRisk> groups = find_group_risks(guide, above, up_to, workers);

  for (std::size_t k = 0; k < count; ++k) {
    const auto [size, incidence, is_followed] = groups[k];
    const double everyone = has_entry ? size + groups[count + k].size : groups[count].size;
    const double treated = std::isfinite(everyone) && everyone > 0 ? size / everyone : kNaN;
    const double benefit = treated * (incidence - (1 - incidence) * odds[k]) + 0.0;  // Never -0.
    estimates[k].common.estimate = is_followed || size == 0 ? benefit : kNaN;
    estimates[k].treated = treated;
  }
}

void estimate_one_model(const RisksAtHorizon& risks, const double* cuts,
                        std::span<const double> odds, const EstimateOutput<BenefitEstimate>& out,
                        Workers& workers) {
  std::vector<double> finite_odds;
  for (const double each : odds) finite_odds.push_back(std::isinf(each) ? 0 : each);
  const auto estimate = [&](std::size_t stratum, const Sample& some, const RankedRisks& rows,
                            const EstimateOutput<BenefitEstimate>& to, Workers& task_workers) {
    estimate_net_benefit(rows, cuts, finite_odds.data(), to, task_workers);
    if (const auto guide = risks.for_guide(some, stratum, task_workers))
      follow_guide(*guide, cuts, finite_odds, to.overall, task_workers);
    for (std::size_t k = 0; k < odds.size(); ++k) {
      BenefitEstimate& each = to.overall[k];
      if (std::isinf(odds[k])) each.common.estimate = each.treat_all = kNaN;
      if (std::isnan(each.common.estimate)) each.common.std_error = kNaN;
    }
  };
  estimate(0, risks.sample, risks.rows(), out, workers);
  if (!out.strata) return;

  blank_strata(out, risks.sample);
  const std::size_t positions = risks.sample.positions();
  if (out.by_position) std::fill_n(out.by_position, out.count * positions, 0.0);
  risks.for_each_alone(workers, [&](std::size_t s, const Sample& alone, const RankedRisks& rows,
                                    Workers& task_workers) {
    EstimateOutput<BenefitEstimate> of_stratum = part_of(out, s);
    const Buffer<double> by_unit(out.by_position ? out.count * alone.units() : 0);
    if (out.by_position) of_stratum.by_unit = by_unit.data();
    estimate(s, alone, rows, of_stratum, task_workers);
    for (std::size_t k = 0; out.by_position && k < out.count; ++k) {
      std::copy_n(&by_unit[k * alone.units()], alone.units(),
                  out.by_position + k * positions + risks.at.timeline.bounds[s]);
    }
  });
}

}  // namespace

void estimate_net_benefits(std::span<const RisksAtHorizon* const> models, const double* cuts,
                           std::span<const double> odds, const ModelsOutput<BenefitEstimate>& out,
                           Workers& workers) {
  const Pairing pairing(models[0]->sample, out, odds.size());
  for (std::size_t m = 0; m < models.size(); ++m)
    estimate_one_model(*models[m], cuts + m * odds.size(), odds, pairing[m], workers);
  for (std::size_t k = 0; k < odds.size(); ++k) pairing.pair(k, workers);
}

void fill_roc_points(const RankedRisks& rows, std::span<const double> shares,
                     std::span<const double> thresholds, RocPoint* points, Workers& workers) {
  std::vector<double> all(thresholds.begin(), thresholds.end());
  for (const double share : shares)
    all.push_back(rows.risk(rows.ranking().row_at(share, rows.all())));
  std::inplace_merge(all.begin(), all.begin() + thresholds.size(), all.end());
  std::vector<std::size_t> firsts;
  for (const double each : all) firsts.push_back(rows.first_above_risk(each));
  all.push_back(-kInfinity);
  const std::vector<RoleSizes> above = sizes_above(rows, firsts, workers);
  for (std::size_t k = 0; k < all.size(); ++k)
    points[k] = {all[k], above[k].cases, above[k].controls};
}

}  // namespace concordant
