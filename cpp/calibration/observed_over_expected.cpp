#include "calibration/observed_over_expected.hpp"

namespace concordant {
namespace {

// Without entry, every row's prediction counts. A stratum's terms are those of its incidence, and
// their denominators become those of the cases expected. Returns its totals.
Term expect_from_all_rows(const AtHorizon& at, std::size_t stratum, const double* predicted,
                          RatioSums& sums, Workers& workers) {
  const HorizonSizes& sizes = at.sizes[stratum];
  const double per_observed = reciprocal(sizes.case_weight + sizes.control_weight);
  const double incidence = sizes.incidence();
  // Under a model of censoring the weights need not add up to the rows', so they are scaled to.
  const bool needs_scaling = !at.are_weights_from_sample();
  const auto expect = [&, terms = sums.terms](Range chunk) {
    Sum expected;
    for (auto [slot, end] = chunk; slot < end; ++slot) {
      const double weight = at.timeline.weight(slot);
      if (needs_scaling) {
        const double gap = terms[slot].numerator - incidence * terms[slot].denominator;
        terms[slot].numerator = gap * per_observed * sizes.weight + incidence * weight;
      }
      expected += terms[slot].denominator = weight * predicted[slot];
    }
    return expected;
  };
  return {needs_scaling ? incidence * sizes.weight : sums.totals[stratum].numerator,
          sum_over_chunks<Sum>(at.timeline.stratum(stratum), workers, expect).value()};
}

// The observed risk cannot pass 1, so the ratio is at most 1 / the mean prediction.
void write_upper_bounds(const AtHorizon& at, std::span<const Term> totals,
                        const EstimateOutput<HorizonEstimate>& out) {
  constexpr double kRoundedDown = 1 - 1e-12;
  Term all{};
  for (std::size_t s = 0; s < totals.size(); ++s) {
    const HorizonSizes& sizes = at.sizes[s];
    const double weight =
        at.timeline.has_entry() ? sizes.case_weight + sizes.control_weight : sizes.weight;
    const Term bound{kRoundedDown * weight * sizes.is_followed, totals[s].denominator};
    if (out.strata)
      out.strata[s * out.stratum_stride].common.size.most = bound.numerator / bound.denominator;
    all += bound;
  }
  out.overall->common.size.most = all.numerator / all.denominator;
}

}  // namespace

void estimate_observed_over_expected(const AtHorizon& at, std::size_t model,
                                     const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
  const Buffer<double> risks = at.risks(model, workers);
  const bool has_entry = at.timeline.has_entry();
  const auto term_of = [predicted = risks.data(), has_entry](std::size_t slot,
                                                             CaseControlWeight weight) {
    const double observed = weight.as_case() + weight.as_control();
    return Term{weight.as_case(), observed * (has_entry ? predicted[slot] : 1)};
  };
  RatioSums sums;
  sums.find(at, sum_of_terms(term_of), true, workers);
  for_each_stratum(at.timeline, workers, [&](std::size_t s, Range, Workers& task_workers) {
    if (!has_entry && at.sizes[s].is_followed)
      sums.totals[s] = expect_from_all_rows(at, s, risks.data(), sums, task_workers);
  });
  finish_ratio(at, sums, AcrossStrata::kMean, out, workers);
  write_upper_bounds(at, sums.totals, out);
}

}  // namespace concordant
