// The sums behind the oracle's C.
#include "models/oracle.hpp"
#include "bindings/sample.hpp"

namespace concordant {
namespace {

py::object breslow(const HeldSample& sample, py::handle scores, double highest) {
  require(sample.strata() == 1 && !sample.has_entry(), "not a plain sample");
  const double* predictor = data<double>(scores, sample.rows());
  const Output<double> hazard(sample.rows()), followed(sample.rows());
  const py::slice steps = first(sample.run([&](Workers& w) {
    return breslow_steps(sample.sorted(w), predictor, highest, sample.ipcw(w).inverse.data(),
                         {hazard.data, followed.data}, w);
  }));
  return fields("cumulative_hazard"_a = hazard.array[steps],
                "both_followed"_a = followed.array[steps]);
}

py::object to_python(const PanelSums& sums) {
  Output<double> total(kPolynomials), products(Shape{kPolynomials, kPolynomials});
  std::copy(sums.total.begin(), sums.total.end(), total.data);
  for (std::size_t a = 0; a < kPolynomials; ++a) {
    std::copy(sums.products[a].begin(), sums.products[a].end(), products.data + a * kPolynomials);
  }
  return fields("total"_a = total.array, "products"_a = products.array);
}

py::object ordered_pairs(py::handle given, double floor, py::handle mass, py::handle tied_mass,
                         unsigned threads) {
  const auto values = view<double>(given);
  const double* masses = data<double>(mass, values.size());
  const double* tied = data<double>(tied_mass, values.size());
  return to_python(without_gil(
      threads, [&](Workers& w) { return sum_ordered_pairs(values, floor, masses, tied, w); }));
}

py::object steps_of_baseline(py::handle given, double floor, py::handle weights, unsigned threads) {
  const auto values = view<double>(given);
  require(!values.empty(), "there is no value");
  const double* of_step = data<double>(weights, values.size());
  return to_python(
      without_gil(threads, [&](Workers& w) { return sum_steps(values, floor, of_step, w); }));
}

}  // namespace

void bind_oracle(py::module_& m) {
  m.def("breslow_steps", &breslow, "sample"_a, "scores"_a, "highest"_a);
  m.def("sum_ordered_pairs", &ordered_pairs, py::kw_only(), "values"_a, "floor"_a, "mass"_a,
        "tied_mass"_a, "threads"_a);
  m.def("sum_steps", &steps_of_baseline, py::kw_only(), "values"_a, "floor"_a, "weights"_a,
        "threads"_a);
}

}  // namespace concordant
