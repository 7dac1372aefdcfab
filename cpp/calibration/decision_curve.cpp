#include "calibration/decision_curve.hpp"

#include "calibration/observed_risk.hpp"
#include "sample/strata.hpp"

namespace concordant {
namespace {

void estimate_one_model(const RisksAtHorizon& risks, const double* cuts, const double* odds,
                        const FitOutput<BenefitCell>& out, Workers& workers) {
  estimate_net_benefit(risks.rows(), cuts, odds, out, workers);
  if (!out.strata) return;
  blank_strata(out, risks.sample);
  if (out.by_position) std::fill_n(out.by_position, out.count * risks.sample.positions(), 0.0);
  const auto fit_alone = [&](std::size_t s, const Sample&, const RankedRisks& rows,
                             Workers& task_workers) {
    risks.with_influence(s, out.count, out.by_position, [&](double* by_unit) {
      FitOutput<BenefitCell> own = part_of(out, s);
      own.by_unit = by_unit;
      estimate_net_benefit(rows, cuts, odds, own, task_workers);
    });
  };
  risks.for_each_alone(workers, fit_alone);
}

// The guides take the treated rows' own incidence. They give no standard error, so that of the
// weighted estimate serves, which tends to the same number. The sample has one stratum.
void follow_guide(const Sample& sample, const HorizonTimes& times, const double* scores,
                  const double* cuts, std::span<const double> odds, BenefitCell* cells,
                  Workers& workers) {
  // With entry, each side's size at the start of time follows from its own survival until entry.
  const std::size_t count = odds.size(), others = sample.has_entry() ? count : 1;
  std::vector<double> above(cuts, cuts + count), up_to(count + others, kInfinity);
  above.resize(count + others, -kInfinity);
  if (sample.has_entry()) std::copy_n(cuts, count, up_to.begin() + count);
  std::vector<GroupRisk> groups(above.size());
  const AtHorizons at(sample, times, workers);
  fill_group_risks(at.rows(), {scores, above, up_to.data()}, *at.horizons.reached,
                   *at.horizons.passed, groups.data(), workers);

  for (std::size_t k = 0; k < count; ++k) {
    if (std::isnan(cells[k].treated)) continue;
    const auto [size, incidence, followed] = groups[k];
    const double everyone = sample.has_entry() ? size + groups[count + k].size : groups[count].size;
    const double treated = std::isfinite(everyone) && everyone > 0 ? size / everyone : kNaN;
    const double benefit = treated * (incidence - (1 - incidence) * odds[k]) + 0.0;  // Never -0.
    cells[k].cell.estimate = followed > 0 || size == 0 ? benefit : kNaN;
    cells[k].treated = treated;
  }
}

// Across several strata the guides have no recipe.
void follow_guide(const RisksAtHorizon& risks, const double* scores, const double* cuts,
                  std::span<const double> odds, const FitOutput<BenefitCell>& out,
                  Workers& workers) {
  if (risks.sample.strata() == 1)
    follow_guide(risks.sample, risks.times, scores, cuts, odds, out.cells, workers);
  if (!out.strata) return;
  for_each_alone(risks.sample, workers,
                 [&](std::size_t s, const Sample& alone, Workers& task_workers) {
                   follow_guide(alone, risks.times, own_rows(alone, scores).data(), cuts, odds,
                                part_of(out, s).cells, task_workers);
                 });
}

void blank_undefined(std::span<BenefitCell> cells, std::span<const double> odds) {
  for (std::size_t at = 0; at < cells.size(); ++at) {
    BenefitCell& each = cells[at];
    if (std::isinf(odds[at % odds.size()])) each.cell.estimate = each.treat_all = kNaN;
    if (std::isnan(each.cell.estimate)) each.cell.std_error = kNaN;
  }
}

}  // namespace

void estimate_net_benefits(std::span<const RisksAtHorizon* const> models,
                           std::span<const double* const> scores, const double* cuts,
                           std::span<const double> odds, const ModelsOutput<BenefitCell>& out,
                           Workers& workers) {
  const Sample& sample = models[0]->sample;
  std::vector<double> finite;
  for (const double each : odds) finite.push_back(std::isinf(each) ? 0 : each);
  const Pairing pairing(sample, out, odds.size());
  for (std::size_t m = 0; m < models.size(); ++m, cuts += odds.size()) {
    const FitOutput<BenefitCell>& own = pairing[m];
    estimate_one_model(*models[m], cuts, finite.data(), own, workers);
    if (!scores.empty()) follow_guide(*models[m], scores[m], cuts, finite, own, workers);
    blank_undefined({own.cells, own.count}, odds);
    if (own.strata) blank_undefined({own.strata, sample.strata() * own.count}, odds);
  }
  for (std::size_t k = 0; k < odds.size(); ++k) pairing.pair(k, workers);
}

}  // namespace concordant
