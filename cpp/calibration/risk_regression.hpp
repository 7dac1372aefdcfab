// Fits the models of link.hpp to each row's outcome by the horizon.
#pragma once

#include "calibration/ranked_risks.hpp"

namespace concordant {

struct RiskFit {
  LinkModel model;
  SquareMatrix covariance;
};

class RiskRegression {
 public:
  struct Point {
    double link, weight, outcome;
  };

  // By the binomial likelihood of cases and controls, with the weights of their roles. `links` has
  // one for each of these rows.
  RiskRegression(const RankedRisks& rows, Range some, const double* links, Workers& workers);

  // By least squares on pseudo-values, which are by position.
  RiskRegression(const RankedRisks& rows, Range some, const double* links, const double* values,
                 Workers& workers);

  // With the sandwich covariance. Nothing if there is no single finite fit.
  std::optional<RiskFit> fit(const Basis& basis, Workers& workers) const;

 private:
  void merge_neighbours(Workers& workers);

  const RankedRisks& rows_;
  bool is_binomial_;
  bool has_both_ = true;  // Cases and controls.
  bool is_separated_ =
      false;  // Whether some link has the cases on one side, and the controls on the other.
  std::array<double, 2> ends_;  // The least link and the greatest.
  Buffer<Row> rows_of_points_;
  Buffer<Point> points_;
  std::vector<Point>
      merged_;  // If those are many, means of neighbours, whose fit is a close start.
};

}  // namespace concordant
