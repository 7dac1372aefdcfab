#include "statistics/calibration.hpp"

#include "calibration/observed_risk.hpp"
#include "calibration/pseudo_values.hpp"

namespace concordant {
namespace {

RiskRegression on_pseudo_values(const AtHorizons& at, const SortedSample& fitted,
                                std::span<const Covariate> covariates, Workers& workers) {
  const Buffer<double> values(fitted.size());
  fill_pseudo_values(at.sample, *at.horizons.passed, values.data());
  const Buffer<double> centred(covariates.size() * fitted.rows);
  std::vector<const double*> columns;
  for (const Covariate& covariate : covariates) {
    double* column = centred.data() + columns.size() * fitted.rows;
    for (std::size_t row = 0; row < fitted.rows; ++row) {
      column[row] = covariate.values[row] - covariate.centre;
    }
    columns.push_back(column);
  }
  const auto fit = fit_risk_regression(fitted, values.data(), columns, workers);
  if (!fit) throw Undefined(Undefined::Cause::kNoMaximum);
  return *fit;
}

}  // namespace

void fit_observed_over_expected(const AtHorizons& at, const double* risk,
                                const FitOutput<HorizonCell>& out, Workers& workers) {
  HorizonSizes sizes;
  Ratios ratio(at, 1, out);
  evaluate_observed_over_expected(at.sample, at.horizons, risk, &sizes, ratio.output(), workers);
  ratio.finish(0, 0, &sizes, Pooling::kMean);
  EffectiveSize& size = out.cells->cell.size;
  size.events = out.cells->effective_cases;
  // Here it is what one control stands for, as a share of the cases.
  size.heaviest = sizes.squared_control_weight * reciprocal(sizes.control_weight) *
                  reciprocal(sizes.case_weight);
}

void fill_population_weights(const AtHorizons& at, double* weights, Workers& workers) {
  const FollowedSample& sample = at.sample;
  if (!sample.has_entry()) {
    for (std::size_t p = 0; p < sample.size(); ++p) weights[sample.order[p]] = sample.weight(p);
    return;
  }
  const Buffer<RoleWeight> roles(sample.size());
  fill_role_weights(sample, at.horizons, 0, roles.data(), workers);
  std::fill_n(weights, sample.rows, 0.0);
  for (std::size_t p = 0; p < sample.size(); ++p) {
    weights[sample.order[p]] += roles[p].as_case() + roles[p].as_control();
  }
}

bool events_compete(const AtHorizons& at) {
  return std::any_of(at.sample.marks, at.sample.marks + *at.horizons.passed, is_competing);
}

RiskRegression regress_outcome(const AtHorizons& at, const Sample& fitted,
                               std::span<const Covariate> covariates, bool sandwich,
                               Workers& workers) {
  SortedSample sample = fitted.sorted(workers);
  if (events_compete(at)) return on_pseudo_values(at, sample, covariates, workers);

  std::vector<Mark> marks(sample.marks, sample.marks + sample.size());
  for (Mark& mark : std::span(marks).subspan(*at.horizons.passed)) mark &= ~kEvent;
  sample.marks = marks.data();
  CoxModel model = fit_model(sample, fitted.other_ends(workers), covariates,
                             {.efron = true, .sandwich = sandwich}, workers);
  model.fit.coefficients.push_back(model.log_cumulative_hazard.back());
  return {model.fit.coefficients, model.fit.covariance};
}

}  // namespace concordant
