// The calibration models of the published guides, which rest on one censoring curve.
#pragma once

#include "calibration/risk_groups.hpp"
#include "calibration/risk_regression.hpp"
#include "horizon/at_horizons.hpp"

namespace concordant {

bool events_compete(const AtHorizons& at);

class Guide {
 public:
  // The sample has one stratum. `scores` are by row, and `links` has one for each of the `inner`
  // rows.
  Guide(const Sample& sample, const AtHorizons& at, const RankedRisks& rows, const double* scores,
        bool of_survival, Range inner, const double* links, Workers& workers);

  // By Cox's model, or where events compete by least squares on pseudo-values. The guides have no
  // intercept for a Cox model, so that one is binomial.
  std::optional<RiskFit> fit(const Basis& basis, bool is_curve, Workers& workers) const;

  // Replaces each group's observed risk by its own Kaplan-Meier or Aalen-Johansen estimate.
  void observe(std::span<ObservedGroup> groups, Workers& workers) const;

 private:
  std::optional<RiskFit> by_cox(const Basis& basis, bool sandwich, Workers& workers) const;

  const Sample& sample_;
  const AtHorizons& at_;
  const RankedRisks& rows_;
  const double* scores_;
  double origin_;  // A risk less its score.
  bool competes_;
  std::optional<RiskRegression> regression_;
};

}  // namespace concordant
