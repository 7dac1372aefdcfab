// Kaplan-Meier and Aalen-Johansen curves, finished.
#pragma once

#include "sample/sample.hpp"
#include "timeline/curve_steps.hpp"

namespace concordant {

// One stratum's part of the table.
struct CurveSummary {
  std::int64_t first, steps;
  std::int64_t first_entry, entries;
  double event_weight;  // What one more event would weigh; 0 if no row weighs anything.
  bool is_emptied;      // Whether events empty the risk set before other rows enter.
};

// For each stratum where its steps begin in the table, and then the room that all need.
std::vector<std::size_t> lay_out_curves(const Timeline& sample);

// Throws Undefined if the only stratum is emptied. With entry, the variance under weights and that
// of an incidence need `other_end`.
void estimate_curves(const Cohort& cohort, const Row* other_end, CurveKind kind,
                     const std::size_t* firsts, CurveTable out, CurveSummary* summaries,
                     Workers& workers);

// For each row in the order of stratum and entry: when it enters, and the weight that has entered
// its stratum with it.
void fill_entries(const Sample& sample, std::uint64_t* time, double* entered, Workers& workers);

}  // namespace concordant
