#include "bindings/horizons.hpp"
#include "calibration/observed_risk.hpp"
#include "calibration/pseudo_values.hpp"
#include "calibration/risk_regression.hpp"
#include "horizon/brier.hpp"

namespace concordant {
namespace {

std::vector<const double*> by_row(const std::vector<py::array>& columns, const Sample& sample) {
  std::vector<const double*> values;
  for (const py::array& each : columns) values.push_back(data<double>(each, sample.rows));
  return values;
}

AtHorizons at_one_horizon(py::handle horizons) {
  const AtHorizons at(horizons);
  require(at.sample.strata() == 1 && at.horizons.count == 1, "needs one stratum and one horizon");
  return at;
}

py::object brier(py::handle horizons, const std::vector<py::array>& predictions, bool of_survival,
                 py::handle shares, py::handle request, py::handle of_null, py::handle of_relative,
                 unsigned threads) {
  const AtHorizons at(horizons);
  const std::size_t count = at.horizons.count;
  require(predictions.size() == count, "array sizes differ");
  require(!request.is_none() || (of_null.is_none() && of_relative.is_none()), "requests disagree");
  std::vector<PredictedColumn> columns;
  for (const py::array& each : predictions) {
    const std::ptrdiff_t width = sizeof(double);
    require(py::isinstance<py::array_t<double>>(each) && each.ndim() == 1 &&
                static_cast<std::size_t>(each.size()) == at.sample.rows &&
                each.strides(0) % width == 0,
            "not a column of predictions");
    columns.push_back({static_cast<const double*>(each.data()), each.strides(0) / width});
  }
  const double* share = data<double>(shares, count);
  const Output<HorizonSizes> sizes = at.new_sizes();
  const RatioArrays score(request, at.sample, count + 1), null(of_null, at.sample, count + 1),
      relative(of_relative, at.sample, count + 1);
  without_gil(threads, [&](Workers& w) {
    evaluate_brier(at.sample, at.horizons, {columns, of_survival}, share, sizes.data,
                   {score.output(), null.output(), relative.output()}, w);
  });
  return fields("score"_a = score.to_python(sizes), "null"_a = null.to_python(sizes),
                "relative"_a = relative.to_python(sizes));
}

py::object observed_over_expected(py::handle horizons, py::handle risk, py::handle request,
                                  unsigned threads) {
  const AtHorizons at = at_one_horizon(horizons);
  const double* predicted = data<double>(risk, at.sample.rows);
  const Output<HorizonSizes> sizes = at.new_sizes();
  const RatioArrays ratio(request, at.sample, 1);
  without_gil(threads, [&](Workers& w) {
    evaluate_observed_over_expected(at.sample, at.horizons, predicted, sizes.data, ratio.output(),
                                    w);
  });
  return ratio.to_python(sizes);
}

py::object horizon_weights(py::handle horizons, unsigned threads) {
  const AtHorizons at = at_one_horizon(horizons);
  const Output<double> out(at.sample.rows);
  without_gil(threads, [&](Workers& w) {
    const Buffer<RoleWeight> weights(at.sample.size());
    fill_role_weights(at.sample, at.horizons, weights.data(), w);
    std::fill_n(out.data, at.sample.rows, 0.0);
    for (std::size_t p = 0; p < at.sample.size(); ++p) {
      out.data[at.sample.order[p]] += weights[p].as_case() + weights[p].as_control();
    }
  });
  return out.array;
}

py::object group_risks(py::handle horizons, py::handle score, py::handle above, py::handle up_to,
                       unsigned threads) {
  const AtHorizons at = at_one_horizon(horizons);
  const auto lower = view<double>(above);
  const ScoreGroups groups{data<double>(score, at.sample.rows), lower,
                           data<double>(up_to, lower.size())};
  const Output<GroupRisk> risks(lower.size());
  without_gil(threads, [&](Workers& w) {
    fill_group_risks(at.sample, groups, *at.horizons.reached, *at.horizons.passed, risks.data, w);
  });
  return risks.array;
}

py::object pseudo_values(py::handle given, std::size_t passed) {
  const Sample sample = read_sample(given);
  require(sample.strata() == 1 && !sample.has_entry() && passed <= sample.size(),
          "not a plain sample");
  const Output<double> values(sample.size());
  without_gil(1, [&](Workers&) { fill_pseudo_values(sample, passed, values.data); });
  return values.array;
}

py::object risk_regression(py::handle given, py::handle values,
                           const std::vector<py::array>& covariates, unsigned threads) {
  const Sample sample = read_sample(given);
  const double* outcome = data<double>(values, sample.size());
  const auto columns = by_row(covariates, sample);
  const auto fit = without_gil(
      threads, [&](Workers& w) { return fit_risk_regression(sample, outcome, columns, w); });
  if (!fit) return py::none();
  return fields("coef"_a = copied(fit->coefficients), "covariance"_a = copied(fit->covariance));
}

}  // namespace

void bind_calibration(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(GroupRisk, size, incidence, followed);
  m.def("brier", &brier, py::kw_only(), "horizons"_a, "predictions"_a, "of_survival"_a, "shares"_a,
        "request"_a, "of_null"_a, "of_relative"_a, "threads"_a);
  m.def("observed_over_expected", &observed_over_expected, py::kw_only(), "horizons"_a, "risk"_a,
        "request"_a, "threads"_a);
  m.def("horizon_weights", &horizon_weights, py::kw_only(), "horizons"_a, "threads"_a);
  m.def("group_risks", &group_risks, py::kw_only(), "horizons"_a, "score"_a, "above"_a, "up_to"_a,
        "threads"_a);
  m.def("pseudo_values", &pseudo_values, py::kw_only(), "sample"_a, "passed"_a);
  m.def("fit_risk_regression", &risk_regression, py::kw_only(), "sample"_a, "values"_a,
        "covariates"_a, "threads"_a);
}

}  // namespace concordant
