// Calibration and net benefit.
#include "calibration/calibration.hpp"

#include <cstring>

#include "bindings/estimates.hpp"
#include "calibration/net_benefit.hpp"

namespace concordant {
namespace {

std::unique_ptr<RisksAtHorizon> rank_risks(const HeldHorizons& horizons, std::size_t model,
                                           bool by_guide) {
  require(horizons.size() == 1 && model < horizons.models->size() &&
              horizons.models->column(model, 0).doubles(),
          "not probabilities at one horizon");
  auto risks = horizons.run(
      [&](Workers& w) { return std::make_unique<RisksAtHorizon>(horizons, model, by_guide, w); });
  require(risks->rows().size() > 0, "no row has any weight");
  return risks;
}

// The measures, and the records of the curve overall and by stratum.
py::tuple calibration(const RisksAtHorizon& risks, Request request) {
  const EstimateArrays<HorizonEstimate> measures(risks.sample, request, kCalibrationMeasures);
  const Output<CalibrationRecord> overall(Shape{});
  const Output<CalibrationRecord> strata(risks.sample.strata(), measures.output().strata);
  without_gil(risks.sample.threads(), [&](Workers& w) {
    estimate_calibration(risks, measures.output(), *overall.data, strata.data, w);
  });
  return py::make_tuple(measures.to_python(), overall.array, strata.array);
}

// Records by distances by ends. `sizes` has an estimate for each curve.
py::object intervals_of_distances(py::handle given, const py::array& sizes, double tails,
                                  double normal, unsigned threads) {
  const auto records = view<CalibrationRecord>(given);
  const Estimates estimates(sizes);
  require(estimates.size() == records.size(), "array sizes differ");
  std::vector<EffectiveSize> of_records;
  for (std::size_t r = 0; r < estimates.size(); ++r) of_records.push_back(estimates[r].size);
  const Output<double> found(Shape{records.size(), kDistances, 2});
  const auto find = [&](std::size_t r, unsigned) {
    const auto ends = distance_intervals(records[r].curve, records[r].measures.data() + 2,
                                         of_records[r], {tails, normal});
    std::memcpy(found.data + r * kDistances * 2, ends.data(), sizeof ends);
  };
  without_gil(threads, [&](Workers& w) { w.for_each(records.size(), find); });
  return found.array;
}

py::object design(py::handle links, std::size_t width, std::array<double, 3> knots) {
  const auto given = view<double>(links);
  const Basis basis(width, knots);
  const Output<double> found(Shape{given.size(), kWidest});
  for (std::size_t i = 0; i < given.size(); ++i)
    std::copy_n(basis(given[i]).begin(), kWidest, found.data + i * kWidest);
  return found.array;
}

// `cuts` are models by thresholds.
py::tuple net_benefits(const std::vector<const RisksAtHorizon*>& models, py::handle cuts,
                       py::handle odds, Request request) {
  const auto prices = view<double>(odds);
  const double* limits = data<double>(cuts, models.size() * prices.size());
  const Sample& sample = models.at(0)->sample;
  for (const RisksAtHorizon* each : models) require(&each->sample == &sample, "the samples differ");
  const ModelArrays<BenefitEstimate> arrays(sample, request, models.size(), prices.size());
  without_gil(sample.threads(), [&](Workers& w) {
    estimate_net_benefits(models, limits, prices, arrays.output(), w);
  });
  return arrays.to_python();
}

double quantile(const RisksAtHorizon& risks, double share) {
  const RankedRisks& rows = risks.rows();
  return rows.risk(rows.ranking().row_at(share, rows.all()));
}

// The points of the whole sample, or strata by points. Both the shares and the thresholds ascend.
py::object roc_points(const RisksAtHorizon& risks, py::handle of_rows, py::handle of_risk,
                      bool by_stratum) {
  const auto shares = view<double>(of_rows), thresholds = view<double>(of_risk);
  const std::size_t count = shares.size() + thresholds.size() + 1, strata = risks.sample.strata();
  const Output<RocPoint> found(by_stratum ? Shape{strata, count} : Shape{count});
  without_gil(risks.sample.threads(), [&](Workers& w) {
    if (!by_stratum) return fill_roc_points(risks.rows(), shares, thresholds, found.data, w);
    std::fill_n(found.data, strata * count, RocPoint{0, kNaN, kNaN});
    risks.for_each_alone(
        w, [&](std::size_t s, const Sample&, const auto& rows, Workers& task_workers) {
          fill_roc_points(rows, shares, thresholds, found.data + s * count, task_workers);
        });
  });
  return found.array;
}

}  // namespace

void bind_calibration(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(RiskGroup, predicted, share, observed, std_error, trials);
  PYBIND11_NUMPY_DTYPE(Level, predicted, share);
  PYBIND11_NUMPY_DTYPE(Measured, estimate, std_error, error_of_predictions);
  PYBIND11_NUMPY_DTYPE(RocPoint, threshold, cases, controls);
  PYBIND11_NUMPY_DTYPE(CurveRecord, width, knots, coefficients, covariance, sketch, points);
  PYBIND11_NUMPY_DTYPE(CalibrationRecord, measures, expected, n_certain, n_wrong, lacks_spline,
                       lacks_recipe, curve, grid_size, grid, tenths, reach, histogram);
  declare_record<BenefitEstimate>({CONCORDANT_FIELD(BenefitEstimate, treated),
                                   CONCORDANT_FIELD(BenefitEstimate, treat_all),
                                   CONCORDANT_FIELD(BenefitEstimate, n_cases)});
  py::class_<RisksAtHorizon>(m, "RankedRisks")
      .def(py::init(&rank_risks), py::keep_alive<1, 2>())
      .def("quantile", &quantile)
      .def("roc_points", &roc_points);
  m.def("net_benefits", &net_benefits);
  m.def("distance_intervals", &intervals_of_distances);
  m.def("calibration", &calibration);
  m.def("calibration_design", &design);
}

}  // namespace concordant
