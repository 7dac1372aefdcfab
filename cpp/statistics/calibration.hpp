// What calibration rests on, for a sample with one stratum at one horizon.
#pragma once

#include "calibration/risk_regression.hpp"
#include "statistics/horizons.hpp"

namespace concordant {

// `risk` is by row.
void fit_observed_over_expected(const AtHorizons& at, const double* risk,
                                const FitOutput<HorizonCell>& out, Workers& workers);

// Writes by row how much of the population it stands for. Those who entered late had to last until
// then, so they are not a fair sample of it.
void fill_population_weights(const AtHorizons& at, double* weights, Workers& workers);

bool events_compete(const AtHorizons& at);

// The outcome by the horizon, regressed on covariates among the rows of `fitted`: by Cox's model,
// or where events compete by least squares on pseudo-values. Unless the covariance is a sandwich,
// it lacks the intercept. Throws Undefined if there is no single finite fit.
RiskRegression regress_outcome(const AtHorizons& at, const Sample& fitted,
                               std::span<const Covariate> covariates, bool sandwich,
                               Workers& workers);

}  // namespace concordant
