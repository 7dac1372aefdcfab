#include "cox/model.hpp"

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "cox/baseline.hpp"
#include "timeline/undefined.hpp"

namespace concordant {

CoxModel fit_model(const SortedSample& sample, const Row* other_end,
                   std::span<const Covariate> covariates, CoxRequest request, Workers& workers) {
  const std::size_t columns = covariates.size();
  const Buffer<double> matrix(sample.size() * columns);
  const CoxData data{sample,  other_end,     matrix.data(),
                     columns, request.efron, request.of_censoring};

  // Each column is divided by a power of two, which is exact, to lie within [-2, 2].
  std::vector<double> scales(columns), noise(columns);
  for (std::size_t a = 0; a < columns; ++a) {
    workers.poll();
    double largest = 0;
    gather(covariates[a].values, sample.order, [&](std::size_t p, double value) {
      data.row(p)[a] = sample.weight(p) > 0 ? value - covariates[a].centre : 0;
      largest = std::max(largest, std::abs(data.row(p)[a]));
    });
    scales[a] = largest > 0 ? std::scalbn(1.0, std::ilogb(largest)) : 1;
    noise[a] = covariates[a].noise / scales[a];
  }
  for (std::size_t p = 0; p < sample.size(); ++p) {
    for (std::size_t a = 0; a < columns; ++a) data.row(p)[a] /= scales[a];
  }

  std::vector<double> held;
  for (std::size_t a = 0; a < request.held.size(); ++a) held.push_back(request.held[a] * scales[a]);
  CoxModel model{held.empty() ? fit_cox(data, noise, request.sandwich, workers)
                              : hold_coefficients(data, held, workers),
                 {},
                 {}};
  CoxFit& fit = model.fit;
  if (fit.outcome != CoxOutcome::kConverged) {
    using enum Undefined::Cause;
    Undefined failure(fit.outcome == CoxOutcome::kConstant    ? kConstantCovariate
                      : fit.outcome == CoxOutcome::kCollinear ? kCollinearCovariate
                                                              : kNoMaximum);
    failure.columns = fit.faulty_columns;
    throw failure;
  }
  for (std::size_t a = 0; a < columns; ++a) fit.coefficients[a] /= scales[a];
  if (request.sandwich) scales.push_back(1);
  for (std::size_t i = 0; i < fit.covariance.size(); ++i) {
    fit.covariance[i] = fit.covariance[i] / scales[i / scales.size()] / scales[i % scales.size()];
  }
  model.log_cumulative_hazard = log_cumulative_hazards(sample, fit.steps);
  for (auto step = fit.steps.rbegin(); step != fit.steps.rend(); ++step) {
    model.positions.push_back(static_cast<Row>(step->position));
  }
  return model;
}

void fill_ipcw_of_model(const SortedSample& sample, const CoxModel& model, double* inverse,
                        double* hazard_before, double* hazard_ratio) {
  // These limits keep products finite. They matter only to an outlier, whose chance stays 0 or 1.
  constexpr double kLargestLog = 340;
  const auto limited_exp = [=](double log) {
    return std::exp(std::clamp(log, -kLargestLog, kLargestLog));
  };
  std::size_t step = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const auto [begin, end] = sample.stratum(s);
    while (step < model.positions.size() && model.positions[step] < begin) ++step;
    double hazard = 0;
    for (std::size_t p = begin; p < end; ++p) {
      const bool has_passed = step < model.positions.size() && model.positions[step] < p;
      if (has_passed && (sample.marks[p] & kNewValue)) {
        hazard = limited_exp(model.log_cumulative_hazard[step++]);
      }
      hazard_before[p] = hazard;
      hazard_ratio[p] = limited_exp(model.fit.predictor[p]);
      inverse[p] = sample.weight(p) > 0 ? limited_exp(hazard * hazard_ratio[p]) : 0;
    }
  }
}

}  // namespace concordant
