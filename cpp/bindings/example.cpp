// The example of docs/architecture.md: the mean prediction among the cases at each horizon.
#include "bindings/estimates.hpp"
#include "horizon/ratio.hpp"

namespace concordant {
namespace {

py::tuple mean_among_cases(const HeldHorizons& horizons, Request request) {
  const auto statistic = [&](const EstimateOutput<HorizonEstimate>& out, Workers& workers) {
    horizons.for_each(workers, [&](std::size_t h, const AtHorizon& at) {
      const Buffer<double> risks = at.risks(0, workers);
      const auto term_of = [&](std::size_t slot, CaseControlWeight weight) {
        return Term{risks[slot], 1} * weight.as_case();
      };
      estimate_ratio(at, sum_of_terms(term_of), AcrossStrata::kMean, out.only(h), workers);
    });
  };
  return run_statistic<HorizonEstimate>(horizons.sample, request, horizons.size(), statistic);
}

}  // namespace

void bind_example(py::module_& m) { m.def("mean_among_cases", &mean_among_cases); }

}  // namespace concordant
