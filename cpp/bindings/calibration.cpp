// Calibration and net benefit.
#include "calibration/calibration.hpp"

#include <cstring>

#include "bindings/fits.hpp"
#include "calibration/decision_curve.hpp"
#include "calibration/guide.hpp"

namespace concordant {
namespace {

HorizonTimes one_horizon(const Sample& sample, const HorizonArguments& horizons) {
  const HorizonTimes times = horizon_times(sample, horizons);
  require(times.first.size() == 1, "needs one horizon");
  return times;
}

py::tuple observed_over_expected(const HeldSample& sample, const HorizonArguments& horizons,
                                 py::handle risk, Request request) {
  const HorizonTimes times = one_horizon(sample, horizons);
  const double* predicted = data<double>(risk, sample.rows());
  return fit<HorizonCell>(sample, request, 1, [&](const auto& out, Workers& w) {
    estimate_observed_over_expected(AtHorizons(sample, times, w), predicted, out, w);
  });
}

bool compete(const HeldSample& sample, const HorizonArguments& horizons) {
  const HorizonTimes times = one_horizon(sample, horizons);
  return sample.has_competing() &&
         sample.run([&](Workers& w) { return events_compete(AtHorizons(sample, times, w)); });
}

std::unique_ptr<RisksAtHorizon> rank_risks(const HeldSample& sample,
                                           const HorizonArguments& horizons,
                                           const SortedMarker& within, const SortedMarker& across,
                                           bool of_survival, bool by_stratum) {
  const HorizonTimes times = one_horizon(sample, horizons);
  for (const SortedMarker* marker : {&within, &across}) {
    require(marker->size() == sample.positions() && marker->kind == NumberKind::kFloat,
            "not its probabilities");
  }
  auto risks = sample.run([&](Workers& w) {
    return std::make_unique<RisksAtHorizon>(sample, times, within, across, of_survival,
                                            by_stratum && sample.has_strata(), w);
  });
  require(risks->rows().size() > 0, "no row has any weight");
  return risks;
}

py::tuple calibration(const RisksAtHorizon& risks, py::handle scores, bool by_stratum) {
  const Sample& sample = risks.sample;
  const double* for_guide = data<double>(scores, sample.rows());
  const Output<CalibrationRecord> overall(Shape{});
  const Output<CalibrationRecord> strata(sample.strata(), by_stratum && sample.has_strata());
  without_gil(sample.threads(), [&](Workers& w) {
    estimate_calibration(risks, for_guide, {overall.data, 1, true, strata.data}, w);
  });
  return py::make_tuple(overall.array, strata.array);
}

// Records by distances by ends. `sizes` has a cell for each record.
py::object intervals_of_distances(py::handle given, const py::array& sizes, double tails,
                                  double normal, unsigned threads) {
  const auto records = view<CalibrationRecord>(given);
  const Cells cells(sizes);
  require(cells.size() == records.size(), "array sizes differ");
  std::vector<EffectiveSize> of_records;
  for (std::size_t r = 0; r < cells.size(); ++r) of_records.push_back(cells[r].size);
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

// `cuts` are models by thresholds. There are scores only for the guides' recipe.
py::tuple net_benefits(const std::vector<const RisksAtHorizon*>& models,
                       const std::vector<py::array>& for_guide, py::handle cuts, py::handle odds,
                       Request request) {
  const auto prices = view<double>(odds);
  const double* limits = data<double>(cuts, models.size() * prices.size());
  const Sample& sample = models.at(0)->sample;
  for (const RisksAtHorizon* each : models) require(&each->sample == &sample, "the samples differ");
  std::vector<const double*> scores;
  for (const py::array& each : for_guide) scores.push_back(data<double>(each, sample.rows()));
  require(scores.empty() || scores.size() == models.size(), "array sizes differ");
  const ModelArrays<BenefitCell> arrays(sample, request, models.size(), prices.size());
  without_gil(sample.threads(), [&](Workers& w) {
    estimate_net_benefits(models, scores, limits, prices, arrays.output(), w);
  });
  return arrays.to_python();
}

double quantile(const RisksAtHorizon& risks, double share) {
  const RankedRisks& rows = risks.rows();
  return rows.risk(rows.ranking().row_at(share, rows.all()));
}

// Those of the whole sample, or strata by points. Both the shares and the thresholds ascend.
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
                       curve, grid_size, grid, tenths, reach, histogram);
  declare_record<BenefitCell>({CONCORDANT_FIELD(BenefitCell, treated),
                               CONCORDANT_FIELD(BenefitCell, treat_all),
                               CONCORDANT_FIELD(BenefitCell, n_cases)});
  py::class_<RisksAtHorizon>(m, "RankedRisks")
      .def(py::init(&rank_risks), py::keep_alive<1, 2>())
      .def("calibration", &calibration)
      .def("quantile", &quantile)
      .def("roc_points", &roc_points);
  m.def("net_benefits", &net_benefits);
  m.def("distance_intervals", &intervals_of_distances);
  m.def("observed_over_expected", &observed_over_expected);
  m.def("events_compete", &compete);
  m.def("calibration_design", &design);
}

}  // namespace concordant
