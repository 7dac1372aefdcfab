// The life table of a sorted outcome, with both Kaplan-Meier curves.
#pragma once

#include <span>

#include "sort/column.hpp"
#include "sort/marks.hpp"

namespace concordant {

// Columns with one entry for each distinct time of each stratum.
struct RiskSets {
  Row* first_position;
  double* events;
  double* censored;
  double* survivors;         // At risk, less the events: they leave before the censored rows.
  double* survival_before;   // S(t-)
  double* censoring_before;  // G(t-)
};

std::size_t count_distinct(std::span<const Mark> marks);

// `weights` is by position, or null for ones. Rows may come in any order within a time.
void fill_risk_sets(std::span<const Mark> marks, std::span<const Row> bounds, const double* weights,
                    const RiskSets& out);

}  // namespace concordant
