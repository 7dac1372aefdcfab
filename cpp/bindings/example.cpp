// The example of docs/architecture.md: the mean prediction among the cases at each horizon.
#include "bindings/fits.hpp"

namespace concordant {
namespace {

py::tuple mean_among_cases(const HeldSample& sample, const HorizonArguments& horizons,
                           py::handle prediction, Request request) {
  const HorizonTimes times = horizon_times(sample, horizons);
  const double* by_row = data<double>(prediction, sample.rows());
  return fit<HorizonCell>(
      sample, request, times.first.size(), [&](const auto& out, Workers& workers) {
        const AtHorizons at(sample, times, workers);
        const auto term_of = [&](std::size_t position, CaseControlWeight weight) {
          return Term{by_row[at.order[position]], 1} * weight.as_case();
        };
        estimate_at_horizons(at, sum_of_terms(term_of), AcrossStrata::kMean, out, workers);
      });
}

}  // namespace

void bind_example(py::module_& m) { m.def("mean_among_cases", &mean_among_cases); }

}  // namespace concordant
