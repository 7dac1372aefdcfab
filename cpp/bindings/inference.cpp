#include "bindings/arrays.hpp"
#include "inference/covariance.hpp"
#include "inference/gamma.hpp"
#include "inference/student.hpp"

namespace concordant {
namespace {

Shape followed_by(Shape leading, std::size_t last) {
  leading.push_back(last);
  return leading;
}

bool asks_for(py::handle request, const char* field) {
  return !request.is_none() && request.attr(field).cast<bool>();
}

py::object covariance(const std::vector<py::array>& influences, unsigned threads) {
  const std::size_t count = influences.size();
  const std::size_t units = count ? view<double>(influences[0]).size() : 0;
  std::vector<const double*> vectors;
  for (const py::array& each : influences) vectors.push_back(data<double>(each, units));
  Output<double> matrix(Shape{count, count}), of_difference(Shape{count, count});
  without_gil(threads, [&](Workers& w) {
    fill_covariance(vectors, units, matrix.data, of_difference.data, w);
  });
  return fields("matrix"_a = matrix.array, "of_difference"_a = of_difference.array);
}

}  // namespace

InfluenceArrays::InfluenceArrays(py::handle request, const Sample& sample, const Shape& leading)
    : pooled(leading, !request.is_none()),
      by_stratum(followed_by(leading, sample.strata()), !request.is_none() && sample.strata() > 1),
      by_unit(followed_by(leading, sample.unit_count), asks_for(request, "by_unit")),
      by_row(followed_by(leading, sample.rows), asks_for(request, "by_row")) {}

py::object InfluenceArrays::to_python() const {
  if (!pooled.data) return py::none();
  const py::object own =
      by_stratum.data ? by_stratum.array : pooled.array[py::make_tuple(py::ellipsis(), py::none())];
  return fields("pooled"_a = pooled.array, "by_stratum"_a = own, "by_unit"_a = by_unit.array,
                "by_row"_a = by_row.array);
}

void bind_inference(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(Term, numerator, denominator);
  PYBIND11_NUMPY_DTYPE(Spread, variance, shares, squared_shares);
  m.def("covariance", &covariance, py::kw_only(), "influences"_a, "threads"_a);
  m.def("student_two_tails", py::vectorize(student_two_tails), py::kw_only(), "t"_a, "freedom"_a);
  m.def("student_limit", py::vectorize(student_limit), py::kw_only(), "tails"_a, "freedom"_a,
        "normal"_a);
  m.def("skewed_two_tails", py::vectorize(skewed_two_tails), py::kw_only(), "z"_a, "skewness"_a);
  m.def("noncentrality", &noncentrality, py::kw_only(), "statistic"_a, "freedom"_a,
        "chance_below"_a);
}

}  // namespace concordant
