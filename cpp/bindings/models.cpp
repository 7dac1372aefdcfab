#include <algorithm>

#include "bindings/arrays.hpp"
#include "cox/model.hpp"
#include "cpe/cpe.hpp"
#include "cpe/smoothed_sums.hpp"

namespace concordant {
namespace {

py::object cox(py::handle given, const std::vector<py::object>& columns, bool efron, bool sandwich,
               bool of_censoring) {
  const Sample sample = read_sample(given);
  const Row* other_end = read_other_ends(given, sample);
  require(!columns.empty() && !(of_censoring && other_end), "not a model that can be fitted");
  std::vector<Covariate> covariates;
  for (const py::object& each : columns) {
    covariates.push_back({data<double>(each.attr("values"), sample.rows),
                          each.attr("centre").cast<double>(), each.attr("noise").cast<double>()});
  }
  Output<double> inverse(sample.size(), of_censoring), hazard_before(sample.size(), of_censoring),
      hazard_ratio(sample.size(), of_censoring);
  const CoxModel model = without_gil(1, [&](Workers& w) {
    CoxModel fitted = fit_model(sample, other_end, covariates, {efron, sandwich, of_censoring}, w);
    if (of_censoring && fitted.fit.outcome == CoxOutcome::kConverged) {
      fill_observation(sample, fitted, inverse.data, hazard_before.data, hazard_ratio.data);
    }
    return fitted;
  });
  const CoxFit& fit = model.fit;
  const char* outcomes[] = {"converged", "constant", "collinear", "no maximum"};
  return fields("outcome"_a = outcomes[static_cast<int>(fit.outcome)],
                "faulty_columns"_a = fit.faulty_columns, "coef"_a = copied(fit.coefficients),
                "covariance"_a = copied(fit.covariance), "log_likelihood"_a = fit.log_likelihood,
                "failing_weight"_a = fit.failing_weight, "positions"_a = copied(model.positions),
                "log_cumulative_hazard"_a = copied(model.log_cumulative_hazard),
                "inverse"_a = inverse.array, "hazard_before"_a = hazard_before.array,
                "hazard_ratio"_a = hazard_ratio.array);
}

constexpr std::size_t kRunWidth = sizeof(Run) / (sizeof(double));

py::object cpe_run(py::handle scores, unsigned threads) {
  const auto values = view<double>(scores);
  require(values.size() <= kMaxRows, "too many rows");
  const Run run = without_gil(threads, [&](Workers& w) { return summarise_scores(values, w); });
  return py::array_t<double>(kRunWidth, reinterpret_cast<const double*>(&run));
}

py::object cpe_join(py::handle runs) {
  const auto values = view<double>(runs);
  require(values.size() % kRunWidth == 0, "array sizes differ");
  const Run run = join({reinterpret_cast<const Run*>(values.data()), values.size() / kRunWidth});
  return fields("untied_sum"_a = run.untied_sum, "untied_pairs"_a = run.untied_pairs);
}

py::object cpe_pairwise(py::handle scores, unsigned threads) {
  const auto values = view<double>(scores);
  const auto sum = without_gil(threads, [&](Workers& w) { return sum_pairwise(values, w); });
  return fields("untied_sum"_a = sum.untied.value(), "untied_pairs"_a = sum.untied_pairs);
}

py::object cpe_smoothed_sums(py::handle values, py::handle counts, double bandwidth, bool pairwise,
                             unsigned threads) {
  const auto scores = view<double>(values);
  const Levels levels{scores, data<double>(counts, scores.size())};
  const auto is_no_step = [](double a, double b) { return !(a < b && b - a < 1e300); };
  require(std::adjacent_find(scores.begin(), scores.end(), is_no_step) == scores.end(),
          "values do not ascend");
  Output<SmoothedSums> sums(scores.size());
  without_gil(threads, [&](Workers& w) {
    (pairwise ? smoothed_sums_pairwise : smoothed_sums)(levels, bandwidth, sums.data, w);
  });
  return sums.array;
}

}  // namespace

void bind_models(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(SmoothedSums, excess, squared, slope);
  m.def("fit_cox", &cox, py::kw_only(), "sample"_a, "covariates"_a, "efron"_a, "sandwich"_a,
        "of_censoring"_a);
  m.def("cpe_run", &cpe_run, py::kw_only(), "scores"_a, "threads"_a);
  m.def("cpe_join", &cpe_join, py::kw_only(), "runs"_a);
  m.def("cpe_pairwise", &cpe_pairwise, py::kw_only(), "scores"_a, "threads"_a);
  m.def("cpe_smoothed_sums", &cpe_smoothed_sums, py::kw_only(), "values"_a, "counts"_a,
        "bandwidth"_a, "pairwise"_a, "threads"_a);
}

}  // namespace concordant
