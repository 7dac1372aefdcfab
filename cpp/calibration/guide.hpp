// The calibration models of the published guides, which rest on one censoring curve.
#pragma once

#include "calibration/distances.hpp"
#include "calibration/risk_regression.hpp"
#include "calibration/risks.hpp"

namespace concordant {

// Whether an event of another cause comes by the horizon.
bool events_compete(const Timeline& sample, const Horizon& horizon);

struct GroupRisk {
  // In proportion to the group's size at the start of time: each entrant stands for 1 / S rows.
  double size = 0;
  double incidence = 0;      // Aalen and Johansen's, at the group's last time up to the horizon.
  bool is_followed = false;  // Whether that is its incidence at the horizon.
};

// Group g has the rows whose score is above above[g] and at most up_to[g].
std::vector<GroupRisk> find_group_risks(const GuideRows& rows, std::span<const double> above,
                                        std::span<const double> up_to, Workers& workers);

class Guide {
 public:
  // `links` has one for each of the `inner` rows.
  Guide(const GuideRows& given, const RankedRisks& rows, Range inner, const double* links,
        Workers& workers);

  // By Cox's model, or where events compete by least squares on pseudo-values. The guides have no
  // intercept for a Cox model, so that one is binomial.
  std::optional<RiskFit> fit(const Basis& basis, bool is_curve, Workers& workers) const;

  // Replaces each group's observed risk by its own Kaplan-Meier or Aalen-Johansen estimate.
  void observe(std::span<ObservedGroup> groups, Workers& workers) const;

 private:
  std::optional<RiskFit> by_cox(const Basis& basis, bool sandwich, Workers& workers) const;

  GuideRows given_;
  const RankedRisks& rows_;
  bool competes_;
  std::optional<RiskRegression> regression_;
};

}  // namespace concordant
