// Net benefit: true positives per subject, less false positives weighted by a threshold's odds.
#pragma once

#include "calibration/risks.hpp"
#include "sample/pairing.hpp"

namespace concordant {

struct BenefitEstimate {
  Estimate common;
  double treated = kNaN;  // The share of the population that is treated.
  double treat_all = kNaN;
  std::int64_t n_cases = 0;
};

// `cuts` are models by thresholds, on the scale of the scores. Infinite odds have no net benefit.
void estimate_net_benefits(std::span<const RisksAtHorizon* const> models, const double* cuts,
                           std::span<const double> odds, const ModelsOutput<BenefitEstimate>& out,
                           Workers& workers);

// The weights of the true and the false positives at a threshold of risk.
struct RocPoint {
  double threshold, cases, controls;
};

// Writes a point for each of these shares of the rows and each of these thresholds, in ascending
// order, and last one for all rows.
void fill_roc_points(const RankedRisks& rows, std::span<const double> shares,
                     std::span<const double> thresholds, RocPoint* points, Workers& workers);

}  // namespace concordant
