// Kaplan-Meier and Aalen-Johansen curves.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

enum class CurveKind { kSurvival, kCensoring, kIncidence };

// Columns with room for each distinct time. Only times at which a row leaves get a step.
struct CurveTable {
  std::uint64_t* time;
  double* estimate;
  double* variance;  // For Kaplan-Meier curves, of the estimate's logarithm.
  double* at_risk;
  double* events;
  double* censored;
  double* event_free;  // Of any cause. Only an incidence curve has it, and others leave it null.

  CurveTable from(std::size_t step) const {
    return {time + step,
            estimate + step,
            variance + step,
            at_risk + step,
            events + step,
            censored + step,
            event_free ? event_free + step : nullptr};
  }
};

struct CurveEnd {
  std::size_t steps;
  std::size_t emptied;  // See Emptying.
};

std::size_t count_distinct(std::span<const Mark> marks);

// `other_end` is by position, and null without entry. Weights are reported
// multiplied by `weight_scale`.
CurveEnd fill_curve(const Timeline& sample, Range stratum, const Row* other_end, CurveKind kind,
                    double weight_scale, CurveTable out);

}  // namespace concordant
