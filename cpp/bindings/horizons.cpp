// The AUC, ROC curves and the Brier score.
#include "bindings/fits.hpp"
#include "horizon/brier.hpp"
#include "horizon/heagerty.hpp"
#include "horizon/roc.hpp"
#include "timeline/curve_steps.hpp"

namespace concordant {
namespace {

std::shared_ptr<SortedMarker> sort_marker(const HeldSample& sample, py::handle marker,
                                          bool high_is_risk, bool within_strata) {
  const StridedColumn values = strided_column(marker, sample.rows());
  return sample.run([&](Workers& workers) {
    return std::make_shared<SortedMarker>(sample.sorted(workers), values, high_is_risk,
                                          within_strata, 0, workers);
  });
}

py::tuple pickle_marker(const SortedMarker& marker) {
  const auto size = static_cast<py::ssize_t>(marker.size());
  return py::make_tuple(py::array(size, marker.positions.data()),
                        py::array(size, marker.marks.data()), py::array(size, marker.values.data()),
                        static_cast<int>(marker.kind));
}

std::shared_ptr<SortedMarker> unpickle_marker(const py::tuple& state) {
  const std::size_t size = py::len(state[0]);
  auto marker = std::make_shared<SortedMarker>(size, static_cast<NumberKind>(state[3].cast<int>()));
  std::copy_n(data<Row>(state[0], size), size, marker->positions.data());
  std::copy_n(data<Mark>(state[1], size), size, marker->marks.data());
  std::copy_n(data<std::uint64_t>(state[2], size), size, marker->values.data());
  return marker;
}

void require_same_rows(const Sample& sample, const SortedMarker& marker) {
  require(marker.size() == sample.positions(), "array sizes differ");
}

// One stratum's positions, or all of them.
Range positions_of(const HeldSample& sample, std::optional<std::size_t> stratum) {
  if (!stratum) return {0, sample.positions()};
  require(*stratum < sample.strata(), "there is no such stratum");
  return sample.run([&](Workers& workers) { return sample.sorted(workers).stratum(*stratum); });
}

struct RocArrays {
  RocArrays(const SortedMarker& marker, Range range)
      : kind(marker.kind),
        size(count_distinct({marker.marks.data() + range.begin, range.size()}) + 1),
        thresholds(size),
        sensitivity(size),
        specificity(size) {
    thresholds.data[0] = 0;
  }
  RocTable table() const { return {thresholds.data, sensitivity.data, specificity.data}; }

  py::object to_python(double share_of_cases, double auc = kNaN) const {
    return fields("thresholds"_a = as_numbers(thresholds, kind),
                  "sensitivity"_a = sensitivity.array, "specificity"_a = specificity.array,
                  "share_of_cases"_a = share_of_cases, "auc"_a = auc);
  }

  NumberKind kind;
  std::size_t size;
  Output<std::uint64_t> thresholds;
  Output<double> sensitivity, specificity;
};

std::shared_ptr<CensoringGroups> score_groups(
    const HeldSample& sample, const HorizonArguments& horizon,
    const std::vector<std::shared_ptr<SortedMarker>>& markers) {
  for (const auto& each : markers) require_same_rows(sample, *each);
  require(!markers.empty() && !sample.has_entry(), "groups need a marker, and take no entry");
  const HorizonTimes times = horizon_times(sample, horizon);
  return sample.run([&](Workers& w) { return group_by_score(sample, times, markers, w); });
}

// At the first horizon, by row.
py::object censoring_weights(const HeldSample& sample, const HorizonArguments& horizon) {
  const HorizonTimes times = horizon_times(sample, horizon);
  const Output<double> by_row(sample.rows());
  sample.run([&](Workers& w) {
    const AtHorizons at(sample, times, w);
    const Buffer<double> ipcw(at.sample.size());
    fill_ipcw(at, 0, ipcw.data(), w);
    for (std::size_t p = 0; p < at.sample.size(); ++p) {
      if (!is_entry(at.sample.marks[p])) by_row.data[at.order[p]] = ipcw[p];
    }
  });
  return by_row.array;
}

py::tuple horizon_sizes(const HeldSample& sample, const HorizonArguments& horizons,
                        Request request) {
  const HorizonTimes times = horizon_times(sample, horizons);
  return fit<HorizonCell>(sample, request, times.first.size(), [&](const auto& out, Workers& w) {
    measure_horizons(sample, times, out, w);
  });
}

py::object obstacles(const HeldSample& sample, const HorizonArguments& horizons) {
  const HorizonTimes times = horizon_times(sample, horizons);
  std::vector<std::optional<Undefined>> found(times.first.size());
  sample.run([&](Workers& workers) {
    const AtHorizons at(sample, times, workers);
    for (std::size_t h = 0; h < found.size(); ++h) {
      for (std::size_t s = sample.strata(); s-- > 0 && !found[h];) found[h] = at.obstacle(h, s);
    }
  });
  py::list emptied;
  for (const auto& each : found) {
    emptied.append(each ? py::make_tuple(as_number(each->time, each->time_kind), each->stratum)
                        : py::object(py::none()));
  }
  return emptied;
}

// It keeps alive the arrays that the markers read.
struct HeldMarkers : Markers {
  std::vector<std::vector<py::array>> arrays;
  unsigned threads;
};

HeldMarkers make_markers(const HeldSample& sample,
                         const std::vector<std::vector<py::array>>& models, bool high_is_risk,
                         double tolerance) {
  std::vector<std::vector<StridedColumn>> columns;
  for (const auto& model : models) {
    columns.emplace_back();
    for (const py::array& each : model)
      columns.back().push_back(strided_column(each, sample.rows()));
  }
  return {{sample, std::move(columns), high_is_risk, tolerance}, models, sample.threads()};
}

py::tuple aucs(const HeldSample& sample, const HorizonArguments& horizons,
               const HeldMarkers& markers, bool by_score, Request request) {
  require(markers.positions() == sample.positions(), "array sizes differ");
  require(!by_score || !sample.has_entry(), "groups take no entry");
  const HorizonTimes times = horizon_times(sample, horizons);
  const ModelArrays<HorizonCell> arrays(sample, request, markers.models(), times.first.size());
  sample.run(
      [&](Workers& w) { estimate_aucs(sample, times, markers, by_score, arrays.output(), w); });
  return arrays.to_python();
}

py::object roc_curve(const HeldSample& sample, const HorizonArguments& horizons,
                     const SortedMarker& marker, std::optional<std::size_t> stratum) {
  require_same_rows(sample, marker);
  const HorizonTimes times = horizon_times(sample, horizons);
  const Range range = positions_of(sample, stratum);
  const RocArrays out(marker, range);
  return out.to_python(sample.run([&](Workers& w) {
    const AtHorizons at(sample, times, w);
    const Buffer<CaseControlWeight> weights(at.sample.size());
    fill_case_control_weights(at.sample, at.horizons, 0, weights.data(), w);
    return fill_roc_curve(marker.order(), marker.values.data(), range, weights.data(), out.table(),
                          w);
  }));
}

py::tuple accuracy(const HeldSample& sample, const HorizonArguments& horizons,
                   const SortedMarker& marker, std::optional<std::size_t> stratum,
                   const std::vector<Row>& cuts, Request request) {
  require_same_rows(sample, marker);
  const HorizonTimes times = horizon_times(sample, horizons);
  const Range range = positions_of(sample, stratum);
  const FitArrays<HorizonCell> sensitivity(sample, request, cuts.size()),
      specificity(sample, request, cuts.size()), ppv(sample, request, cuts.size()),
      npv(sample, request, cuts.size());
  sample.run([&](Workers& w) {
    estimate_accuracy(AtHorizons(sample, times, w), marker, range, cuts.data(),
                      {sensitivity.output(), specificity.output(), ppv.output(), npv.output()}, w);
  });
  return py::make_tuple(sensitivity.to_python(), specificity.to_python(), ppv.to_python(),
                        npv.to_python());
}

py::object heagerty_curve(const HeldSample& given, const HorizonArguments& horizons,
                          const SortedMarker& marker, std::string_view name, double span) {
  require_same_rows(given, marker);
  require(given.strata() == 1 && !given.has_entry(), "not a plain sample");
  const Key horizon = horizon_times(given, horizons).last[0];
  const Estimator estimator = name == "bayes"  ? Estimator::kBayes
                              : name == "rank" ? Estimator::kRankNeighbours
                                               : Estimator::kDistanceNeighbours;
  const RocArrays out(marker, {0, marker.size()});
  const HeagertyArea area = given.run([&](Workers& w) {
    const SortedSample& sample = given.sorted(w);
    const HeagertyRequest request{estimator, span, first_after(sample, 0, horizon)};
    return fill_heagerty_curve(sample, marker.order(), marker.values.data(), request, out.table(),
                               w);
  });
  return out.to_python(area.share_of_cases, area.auc);
}

PredictedColumn predicted_column(const py::array& given, std::size_t rows) {
  const std::ptrdiff_t width = sizeof(double);
  require(py::isinstance<py::array_t<double>>(given) && given.ndim() == 1 &&
              static_cast<std::size_t>(given.size()) == rows && given.strides(0) % width == 0,
          "not a column of predictions");
  return {static_cast<const double*>(given.data()), given.strides(0) / width};
}

py::tuple brier(const HeldSample& sample, const HorizonArguments& horizons,
                const std::vector<std::vector<py::array>>& models, bool of_survival,
                py::handle shares, bool with_integral, Request request, bool pairs_scaled) {
  const HorizonTimes times = horizon_times(sample, horizons);
  const std::size_t count = times.first.size(), cells = count + with_integral;
  std::vector<std::vector<PredictedColumn>> columns(models.size());
  std::vector<Predictions> predictions;
  for (std::size_t m = 0; m < models.size(); ++m) {
    require(models[m].size() == count, "array sizes differ");
    for (const py::array& each : models[m])
      columns[m].push_back(predicted_column(each, sample.rows()));
    predictions.push_back({columns[m], of_survival});
  }
  const double* share = data<double>(shares, count);
  const auto [errors, by_stratum, by_row, paired, paired_in_strata] = request;
  const Request of_null{errors, by_stratum, false, false, false};
  const Request of_scaled{errors, by_stratum, false, paired && pairs_scaled, paired_in_strata};
  const ModelArrays<HorizonCell> score(sample, request, models.size(), cells),
      null(sample, of_null, models.size(), cells), scaled(sample, of_scaled, models.size(), cells);
  sample.run([&](Workers& w) {
    estimate_brier(sample, times, predictions, share,
                   {score.output(), null.output(), scaled.output()}, w);
  });
  return py::make_tuple(score.to_python(), null.to_python(), scaled.to_python());
}

}  // namespace

void bind_horizons(py::module_& m) {
  declare_record<HorizonCell>(
      {CONCORDANT_FIELD(HorizonCell, n_cases), CONCORDANT_FIELD(HorizonCell, n_controls),
       CONCORDANT_FIELD(HorizonCell, effective_cases),
       CONCORDANT_FIELD(HorizonCell, effective_controls),
       CONCORDANT_FIELD(HorizonCell, case_weight), CONCORDANT_FIELD(HorizonCell, control_weight),
       CONCORDANT_FIELD(HorizonCell, is_followed), CONCORDANT_FIELD(HorizonCell, lacks_weights)});
  py::class_<SortedMarker, std::shared_ptr<SortedMarker>>(m, "SortedMarker")
      .def(py::init(&sort_marker), "sample"_a, "marker"_a, "high_is_risk"_a,
           "within_strata"_a = true)
      .def(py::pickle(&pickle_marker, &unpickle_marker));
  py::class_<CensoringGroups, std::shared_ptr<CensoringGroups>>(m, "ScoreGroups")
      .def(py::init(&score_groups));
  py::class_<HeldMarkers>(m, "Markers")
      .def(py::init(&make_markers), py::keep_alive<1, 2>())
      .def("at", [](const HeldMarkers& markers, std::size_t horizon) {
        return without_gil(markers.threads, [&](Workers& w) { return markers.at(horizon, w); });
      });
  m.def("horizon_sizes", &horizon_sizes);
  m.def("censoring_weights", &censoring_weights);
  m.def("obstacles", &obstacles);
  m.def("aucs", &aucs);
  m.def("roc_curve", &roc_curve);
  m.def("accuracy", &accuracy);
  m.def("heagerty_curve", &heagerty_curve);
  m.def("brier", &brier);
}

}  // namespace concordant
