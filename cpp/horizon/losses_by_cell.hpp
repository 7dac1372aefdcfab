// All that the Brier score needs of a life table's rows, from one pass in their own order.
//
// One row of each position serves as its example. A row's residual is what it loses beyond that
// example, so predictions that do not vary within a position leave no trace of rounding.
#pragma once

#include "horizon/cases_and_controls.hpp"
#include "horizon/markers.hpp"

namespace concordant {

// One horizon's probabilities, by row. They may be a column of a row-major matrix.
struct PredictedColumn {
  const double* values;
  std::ptrdiff_t stride;

  double operator[](Row row) const { return values[stride * std::ptrdiff_t{row}]; }
};

class LossesByCell {
 public:
  // `at` is by horizon. There is one model, whose columns hold doubles.
  LossesByCell(const TableTimeline& table, std::span<const CasesAndControls> at,
               const Models& models, const double* shares, Workers& workers);

  // Both are by position. After the last horizon's residuals come those of their weighted sum.
  Buffer<double> predicted_for_examples(std::size_t horizon) const;
  CellResiduals* residuals(std::size_t horizon) {
    return residuals_.data() + horizon * examples_.size();
  }

 private:
  std::vector<PredictedColumn> columns_;
  std::vector<Row> examples_;
  std::vector<CellResiduals> residuals_;
};

}  // namespace concordant
