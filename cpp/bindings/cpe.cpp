// Gonen and Heller's concordance probability.
#include "models/cpe.hpp"

#include <algorithm>

#include "bindings/arrays.hpp"
#include "models/cpe_smoothed_sums.hpp"

namespace concordant {
namespace {

constexpr std::size_t kRunWidth = sizeof(Run) / (sizeof(double));

// With counts, the scores must ascend strictly.
py::object cpe_run(py::handle scores, py::handle counts, unsigned threads) {
  const auto values = view<double>(scores);
  const double* copies = data<double>(counts, values.size());
  require(values.size() <= kMaxRows, "too many rows");
  const Run run = without_gil(threads, [&](Workers& w) {
    return copies ? summarise(values, copies) : summarise_scores(values, w);
  });
  return py::array_t<double>(kRunWidth, reinterpret_cast<const double*>(&run));
}

py::object cpe_join(py::handle runs) {
  const auto values = view<double>(runs);
  require(values.size() % kRunWidth == 0, "array sizes differ");
  const Run run = join({reinterpret_cast<const Run*>(values.data()), values.size() / kRunWidth});
  return fields("untied_sum"_a = run.untied_sum, "untied_pairs"_a = run.untied_pairs);
}

py::object cpe_pairwise(py::handle scores, py::handle counts, unsigned threads) {
  const auto values = view<double>(scores);
  const double* copies = data<double>(counts, values.size());
  const auto sum =
      without_gil(threads, [&](Workers& w) { return sum_pairwise(values, copies, w); });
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

void bind_cpe(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(SmoothedSums, excess, squared, slope);
  m.def("cpe_run", &cpe_run, py::kw_only(), "scores"_a, "counts"_a = py::none(), "threads"_a);
  m.def("cpe_join", &cpe_join, py::kw_only(), "runs"_a);
  m.def("cpe_pairwise", &cpe_pairwise, py::kw_only(), "scores"_a, "counts"_a = py::none(),
        "threads"_a);
  m.def("cpe_smoothed_sums", &cpe_smoothed_sums, py::kw_only(), "values"_a, "counts"_a,
        "bandwidth"_a, "pairwise"_a, "threads"_a);
}

}  // namespace concordant
