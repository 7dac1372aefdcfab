#include "statistics/calibration.hpp"

#include "bindings/fits.hpp"
#include "calibration/observed_risk.hpp"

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

py::object population_weights(const HeldSample& sample, const HorizonArguments& horizons) {
  if (!sample.has_weights() && !sample.has_entry()) return py::none();
  const HorizonTimes times = one_horizon(sample, horizons);
  const Output<double> out(sample.rows());
  sample.run(
      [&](Workers& w) { fill_population_weights(AtHorizons(sample, times, w), out.data, w); });
  return out.array;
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

py::tuple regression(const HeldSample& sample, const HorizonArguments& horizons,
                     const HeldSample& fitted, py::handle columns, bool sandwich) {
  const HorizonTimes times = one_horizon(sample, horizons);
  require(fitted.positions() == sample.positions() && fitted.rows() == sample.rows(),
          "array sizes differ");
  require(!(sample.has_entry() && compete(sample, horizons)), "pseudo-values take no entry");
  const std::vector<Covariate> covariates = read_covariates(columns, sample.rows());
  const RiskRegression found = sample.run([&](Workers& w) {
    return regress_outcome(AtHorizons(sample, times, w), fitted, covariates, sandwich, w);
  });
  return py::make_tuple(copied(found.coefficients), copied(found.covariance));
}

}  // namespace

void bind_calibration(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(GroupRisk, size, incidence, followed);
  m.def("observed_over_expected", &observed_over_expected);
  m.def("population_weights", &population_weights);
  m.def("group_risks", &group_risks);
  m.def("events_compete", &compete);
  m.def("regress_outcome", &regression);
}

}  // namespace concordant
