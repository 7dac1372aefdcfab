#include "models/curves.hpp"

#include <cmath>

#include "base/sum.hpp"
#include "timeline/undefined.hpp"

namespace concordant {
namespace {

// As weight meets it, among the events or else among all rows. In a case-cohort sample events weigh
// far less than others.
double mean_weight(const Timeline& sample, Range stratum, bool of_events) {
  double total = 0, squared = 0;
  for (auto [p, end] = stratum; p < end; ++p) {
    const double weight = sample.weights[p] * (!of_events || is_event(sample.marks[p]));
    total += weight;
    squared += weight * weight * sample.concentration(p);
  }
  return total == 0 && of_events ? mean_weight(sample, stratum, false)
                                 : squared * reciprocal(total);
}

}  // namespace

std::vector<std::size_t> lay_out_curves(const Timeline& sample) {
  std::vector<std::size_t> firsts{0};
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Range stratum = sample.stratum(s);
    firsts.push_back(firsts.back() +
                     count_distinct({sample.marks + stratum.begin, stratum.size()}));
  }
  return firsts;
}

void estimate_curves(const Cohort& given, const Row* other_end, CurveKind kind,
                     const std::size_t* firsts, CurveTable out, CurveSummary* summaries,
                     Workers& workers) {
  const Timeline& sample = given.timeline(workers);
  const double scale = std::ldexp(1.0, given.weight_exponent());
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers&) {
    const CurveEnd end = fill_curve(sample, stratum, other_end, kind, scale, out.from(firsts[s]));
    if (end.emptied < stratum.end && sample.strata() == 1)
      throw undefined_at(Undefined::Cause::kEmptiedRiskSet, sample, end.emptied);
    const double weight = sample.has_sampling_weights()
                              ? scale * mean_weight(sample, stratum, kind != CurveKind::kCensoring)
                              : stratum.size() > 0;
    summaries[s] = {static_cast<std::int64_t>(firsts[s]),
                    static_cast<std::int64_t>(end.steps),
                    static_cast<std::int64_t>(stratum.begin / 2),
                    static_cast<std::int64_t>(stratum.size() / 2),
                    weight,
                    end.emptied < stratum.end};
  });
}

void fill_entries(const Sample& given, std::uint64_t* time, double* entered, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const double scale = std::ldexp(1.0, given.weight_exponent());
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    double total = 0;
    for (auto [p, end] = sample.stratum(s); p < end; ++p) {
      if (!is_entry(sample.marks[p])) continue;
      total += sample.weight(p);
      *time++ = sample.time[p];
      *entered++ = scale * total;
    }
  }
}

}  // namespace concordant
