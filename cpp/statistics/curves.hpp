// Kaplan-Meier and Aalen-Johansen curves, finished.
#pragma once

#include "sample/curves.hpp"
#include "statistics/sample.hpp"

namespace concordant {

struct CurveSummary {
  std::size_t steps;
  double event_weight;  // What one more event would weigh; 0 if no row weighs anything.
};

// Throws Undefined if events empty the risk set before other rows enter.
CurveSummary fit_curve(const Sample& sample, CurveKind kind, CurveTable out, Workers& workers);

// For each row in the order of entry: when it enters, and the weight that has entered with it.
void fill_entries(const Sample& sample, std::uint64_t* time, double* entered, Workers& workers);

}  // namespace concordant
