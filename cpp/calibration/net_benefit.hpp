// Net benefit: true positives per subject, less false positives weighted by a threshold's odds.
#pragma once

#include "calibration/ranked_risks.hpp"
#include "inference/cell.hpp"

namespace concordant {

struct BenefitCell {
  Cell cell;
  double treated = kNaN;  // Their share of the population.
  double treat_all = kNaN;
  std::int64_t n_cases = 0;
};

// The roles' weights from each of these rows on, and last those of all rows.
std::vector<RoleSizes> sizes_above(const RankedRisks& rows, std::span<const std::size_t> firsts,
                                   Workers& workers);

// For each cell, those with a score above its cut are treated.
void estimate_net_benefit(const RankedRisks& rows, const double* cuts, const double* odds,
                          const FitOutput<BenefitCell>& out, Workers& workers);

}  // namespace concordant
