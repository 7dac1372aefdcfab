// Intervals, p-values and covariances.
#include "bindings/estimates.hpp"
#include "inference/covariance.hpp"
#include "inference/distributions.hpp"
#include "inference/intervals.hpp"

namespace concordant {
namespace {

py::tuple intervals(const py::array& given, IntervalRule rule, double least, double most,
                    double tails, double normal_limit) {
  const Estimates estimates(given);
  Intervals found(tails, normal_limit);
  const auto interval = [&](std::size_t index) {
    const auto [low, high] = found.of(estimates[index], rule);
    return Interval{std::clamp(low, least, most), std::clamp(high, least, most)};
  };
  if (given.ndim() == 0) {
    const auto [low, high] = interval(0);
    return py::make_tuple(low, high);
  }
  const Output<double> low(estimates.shape()), high(estimates.shape());
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const Interval ends = interval(i);
    low.data[i] = ends.low;
    high.data[i] = ends.high;
  }
  return py::make_tuple(low.array, high.array);
}

py::tuple adjusted_errors(const py::array& given, IntervalRule rule) {
  const Estimates estimates(given);
  const Output<double> error(estimates.shape()), freedom(estimates.shape());
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const AdjustedError found = adjusted_error(estimates[i], rule);
    error.data[i] = found.error;
    freedom.data[i] = found.freedom;
  }
  return py::make_tuple(error.array, freedom.array);
}

py::tuple covariance(const std::vector<py::array>& influences, unsigned threads) {
  const std::size_t count = influences.size();
  const std::size_t units = count ? view<double>(influences[0]).size() : 0;
  std::vector<const double*> vectors;
  for (const py::array& each : influences) vectors.push_back(data<double>(each, units));
  const Output<double> matrix(Shape{count, count}), of_difference(Shape{count, count});
  without_gil(threads, [&](Workers& w) {
    fill_covariance(vectors, units, {matrix.data, of_difference.data}, w);
  });
  return py::make_tuple(matrix.array, of_difference.array);
}

}  // namespace

py::dtype record_type_with(std::vector<Field> more, std::size_t size) {
  py::list names, types, offsets;
  const auto add = [&](const std::vector<Field>& some, std::size_t start) {
    for (const Field& field : some) {
      names.append(field.name);
      types.append(field.type);
      offsets.append(start + field.offset);
    }
  };
  add({CONCORDANT_FIELD(Estimate, estimate), CONCORDANT_FIELD(Estimate, std_error)}, 0);
  // In the order of the struct, which NumPy otherwise loses as it stacks records.
  add({CONCORDANT_FIELD(EffectiveSize, events), CONCORDANT_FIELD(EffectiveSize, clusters),
       CONCORDANT_FIELD(EffectiveSize, counted_twice), CONCORDANT_FIELD(EffectiveSize, unaccounted),
       CONCORDANT_FIELD(EffectiveSize, rows), CONCORDANT_FIELD(EffectiveSize, most),
       CONCORDANT_FIELD(EffectiveSize, rise), CONCORDANT_FIELD(EffectiveSize, fall)},
      offsetof(Estimate, size));
  add(more, 0);
  return {names, types, offsets, static_cast<py::ssize_t>(size)};
}

void bind_inference(py::module_& m) {
  declare_record<Estimate>({});
  const Records<Estimate> blank({});
  *blank.data = {};
  m.attr("BLANK_RECORD") = blank.array;

  py::enum_<IntervalRule>(m, "IntervalRule")
      .value("NORMAL", IntervalRule::kNormal)
      .value("RANKING", IntervalRule::kRanking)
      .value("PROPORTION", IntervalRule::kProportion)
      .value("NET_BENEFIT", IntervalRule::kNetBenefit)
      .value("UNBOUNDED", IntervalRule::kUnbounded)
      .value("RATIO", IntervalRule::kRatio)
      .value("SKILL", IntervalRule::kSkill)
      .value("DIFFERENCE", IntervalRule::kDifference);
  m.def("intervals", &intervals);
  m.def("adjusted_errors", &adjusted_errors);
  m.def("covariance", &covariance, "influences"_a, "threads"_a);
  m.def("wilson_low", py::vectorize(wilson_low));
  m.def("student_two_tails", py::vectorize(student_two_tails), "t"_a, "freedom"_a);
  m.def("student_limit", py::vectorize(student_limit), "tails"_a, "freedom"_a, "normal"_a);

  // The tests compare these with SciPy's.
  m.def("noncentrality", &noncentrality, "statistic"_a, "freedom"_a, "chance_below"_a);
  m.def("skewed_two_tails", py::vectorize(skewed_two_tails), "z"_a, "skewness"_a);
}

}  // namespace concordant
