#include "statistics/curves.hpp"

#include <cmath>

#include "base/sum.hpp"
#include "sample/undefined.hpp"

namespace concordant {
namespace {

// As weight meets it, among the events or else among all rows. In a case-cohort sample events weigh
// far less than others.
double mean_weight(const SortedSample& sample, bool of_events) {
  double total = 0, squared = 0;
  for (std::size_t p = 0; p < sample.size(); ++p) {
    const double weight = sample.weights[p] * (!of_events || is_event(sample.marks[p]));
    total += weight;
    squared += weight * weight * sample.concentration(p);
  }
  return total == 0 && of_events ? mean_weight(sample, false) : squared * reciprocal(total);
}

}  // namespace

CurveSummary fit_curve(const Sample& given, CurveKind kind, CurveTable out, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const double scale = std::ldexp(1.0, given.weight_exponent());
  const bool needs_ends = sample.weights || kind == CurveKind::kIncidence;
  const Row* other_end = needs_ends ? given.other_ends(workers) : nullptr;
  const CurveEnd end = fill_curve(sample, sample.time, other_end, kind, scale, out);
  if (end.emptied < sample.size()) {
    throw undefined_at(Undefined::Cause::kEmptiedRiskSet, sample, end.emptied);
  }
  return {end.steps, sample.has_own_weights()
                         ? scale * mean_weight(sample, kind != CurveKind::kCensoring)
                         : 1};
}

void fill_entries(const Sample& given, std::uint64_t* time, double* entered, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const double scale = std::ldexp(1.0, given.weight_exponent());
  double total = 0;
  for (std::size_t p = 0; p < sample.size(); ++p) {
    if (!is_entry(sample.marks[p])) continue;
    total += sample.weight(p);
    *time++ = sample.time[p];
    *entered++ = scale * total;
  }
}

}  // namespace concordant
