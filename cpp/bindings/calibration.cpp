#include "statistics/calibration.hpp"

#include "bindings/fits.hpp"
#include "calibration/net_benefit.hpp"
#include "calibration/observed_risk.hpp"
#include "statistics/guide.hpp"

namespace concordant {
namespace {

HorizonTimes one_horizon(const Sample& sample, const HorizonArguments& horizons) {
  const HorizonTimes times = horizon_times(sample, horizons);
  require(sample.strata() == 1 && times.first.size() == 1, "needs one stratum and one horizon");
  return times;
}

py::tuple observed_over_expected(const HeldSample& sample, const HorizonArguments& horizons,
                                 py::handle risk, Request request) {
  const HorizonTimes times = one_horizon(sample, horizons);
  const double* predicted = data<double>(risk, sample.rows());
  return fit<HorizonCell>(sample, request, 1, [&](const auto& out, Workers& w) {
    fit_observed_over_expected(AtHorizons(sample, times, w), predicted, out, w);
  });
}

py::object group_risks(const HeldSample& sample, const HorizonArguments& horizons, py::handle score,
                       py::handle above, py::handle up_to) {
  const HorizonTimes times = one_horizon(sample, horizons);
  const auto lower = view<double>(above);
  const ScoreGroups groups{data<double>(score, sample.rows()), lower,
                           data<double>(up_to, lower.size())};
  const Output<GroupRisk> risks(lower.size());
  sample.run([&](Workers& w) {
    const AtHorizons at(sample, times, w);
    fill_group_risks(at.sample, groups, *at.horizons.reached, *at.horizons.passed, risks.data, w);
  });
  return risks.array;
}

bool compete(const HeldSample& sample, const HorizonArguments& horizons) {
  const HorizonTimes times = one_horizon(sample, horizons);
  return sample.has_competing() &&
         sample.run([&](Workers& w) { return events_compete(AtHorizons(sample, times, w)); });
}

std::unique_ptr<RisksAtHorizon> rank_risks(const HeldSample& sample,
                                           const HorizonArguments& horizons,
                                           const SortedMarker& marker, bool of_survival) {
  const HorizonTimes times = one_horizon(sample, horizons);
  require(marker.size() == sample.positions() && marker.kind == NumberKind::kFloat,
          "not its probabilities");
  auto risks = sample.run([&](Workers& w) {
    return std::make_unique<RisksAtHorizon>(sample, times, marker, of_survival, w);
  });
  require(risks->rows.size() > 0, "no row has any weight");
  return risks;
}

py::object groups_of(const std::vector<ObservedGroup>& groups) {
  const Output<RiskGroup> found(groups.size());
  for (std::size_t g = 0; g < groups.size(); ++g) found.data[g] = groups[g].group;
  return found.array;
}

py::object model_of(const std::optional<RiskFit>& fit) {
  if (!fit) return py::none();
  const auto& [basis, coefficients] = fit->model;
  return py::make_tuple(basis.width(), basis.knots(), coefficients, fit->spread.covariance);
}

py::object calibration(const RisksAtHorizon& risks, py::handle scores, bool with_units) {
  const double* for_guide = data<double>(scores, risks.sample.rows());
  const Output<double> by_unit(Shape{kDistances, risks.sample.units()}, with_units && !for_guide);
  const CalibrationFit found = without_gil(risks.sample.threads(), [&](Workers& w) {
    return fit_calibration(risks, for_guide, by_unit.data, w);
  });
  return fields("measures"_a = py::array(found.measures.size(), found.measures.data()),
                "by_unit"_a = by_unit.array, "expected"_a = found.expected,
                "model"_a = model_of(found.curve.fit), "sketch"_a = copied(found.curve.sketch),
                "points"_a = groups_of(found.curve.points), "lacks_spline"_a = found.lacks_spline,
                "n_certain"_a = found.n_certain, "n_wrong"_a = found.n_wrong,
                "grid"_a = copied(found.grid), "tenths"_a = groups_of(found.tenths),
                "reach"_a = found.reach, "histogram"_a = copied(found.histogram));
}

py::object design(py::handle links, std::size_t width, std::array<double, 3> knots) {
  const auto given = view<double>(links);
  const Basis basis(width, knots);
  const Output<double> found(Shape{given.size(), kWidest});
  for (std::size_t i = 0; i < given.size(); ++i)
    std::ranges::copy(basis(given[i]), found.data + i * kWidest);
  return found.array;
}

py::tuple net_benefit(const RisksAtHorizon& risks, py::handle cuts, py::handle odds,
                      Request request) {
  const auto limits = view<double>(cuts);
  const double* prices = data<double>(odds, limits.size());
  const FitArrays<BenefitCell> arrays(risks.sample, request, limits.size());
  without_gil(risks.sample.threads(), [&](Workers& w) {
    fit_net_benefit(risks.rows, limits.data(), prices, arrays.output(), w);
  });
  return arrays.to_python();
}

py::object quantiles(const RisksAtHorizon& risks, py::handle shares) {
  std::vector<double> found;
  for (const double share : view<double>(shares)) {
    found.push_back(risks.rows.risk(risks.rows.ranking().row_at(share, risks.rows.all())));
  }
  return copied(found);
}

py::object positives(const RisksAtHorizon& risks, py::handle thresholds) {
  std::vector<std::size_t> firsts;
  for (const double each : view<double>(thresholds))
    firsts.push_back(risks.rows.first_above_risk(each));
  return copied(without_gil(risks.sample.threads(),
                            [&](Workers& w) { return sizes_above(risks.rows, firsts, w); }));
}

}  // namespace

void bind_calibration(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(GroupRisk, size, incidence, followed);
  PYBIND11_NUMPY_DTYPE(RiskGroup, predicted, share, observed, std_error, trials);
  PYBIND11_NUMPY_DTYPE(Level, predicted, share);
  PYBIND11_NUMPY_DTYPE(Measured, estimate, std_error, error_of_predictions);
  PYBIND11_NUMPY_DTYPE(RoleSizes, cases, controls, squared_cases, squared_controls);
  declare_record<BenefitCell>(
      {CONCORDANT_FIELD(BenefitCell, treated), CONCORDANT_FIELD(BenefitCell, treat_all)});
  py::class_<RisksAtHorizon>(m, "RankedRisks")
      .def(py::init(&rank_risks), py::keep_alive<1, 2>())
      .def("calibration", &calibration)
      .def("net_benefit", &net_benefit)
      .def("quantiles", &quantiles)
      .def("positives", &positives);
  m.def("observed_over_expected", &observed_over_expected);
  m.def("group_risks", &group_risks);
  m.def("events_compete", &compete);
  m.def("calibration_design", &design);
}

}  // namespace concordant
