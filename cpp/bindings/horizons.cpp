// The AUC, ROC curves and the Brier score.
#include "bindings/fits.hpp"
#include "horizon/heagerty.hpp"
#include "sample/curves.hpp"
#include "statistics/brier.hpp"
#include "statistics/roc.hpp"

namespace concordant {
namespace {

std::unique_ptr<SortedMarker> sort_marker(const HeldSample& sample, py::handle marker,
                                          bool high_is_risk, bool within_strata, double tolerance) {
  const StridedColumn values = strided_column(marker, sample.rows());
  return sample.run([&](Workers& workers) {
    return std::make_unique<SortedMarker>(sample.sorted(workers), values, high_is_risk,
                                          within_strata, tolerance, workers);
  });
}

py::tuple pickle_marker(const SortedMarker& marker) {
  const auto size = static_cast<py::ssize_t>(marker.size());
  return py::make_tuple(py::array(size, marker.positions.data()),
                        py::array(size, marker.marks.data()), py::array(size, marker.values.data()),
                        static_cast<int>(marker.kind));
}

std::unique_ptr<SortedMarker> unpickle_marker(const py::tuple& state) {
  const std::size_t size = py::len(state[0]);
  auto marker = std::make_unique<SortedMarker>(size, static_cast<NumberKind>(state[3].cast<int>()));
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

std::shared_ptr<CensoringGroups> score_groups(const HeldSample& sample,
                                              const HorizonArguments& horizon,
                                              const std::vector<const SortedMarker*>& markers) {
  for (const SortedMarker* each : markers) require_same_rows(sample, *each);
  require(!markers.empty() && !sample.has_entry(), "groups need a marker, and take no entry");
  const HorizonTimes times = horizon_times(sample, horizon);
  return std::make_shared<CensoringGroups>(sample.run(
      [&](Workers& w) { return group_by_score(AtHorizons(sample, times, w), markers, w); }));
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

py::tuple auc(const HeldSample& sample, const HorizonArguments& horizons,
              const SortedMarker& marker, Request request) {
  require_same_rows(sample, marker);
  const HorizonTimes times = horizon_times(sample, horizons);
  return fit<HorizonCell>(sample, request, times.first.size(), [&](const auto& out, Workers& w) {
    fit_auc(sample, times, marker, out, w);
  });
}

py::object roc_curve(const HeldSample& sample, const HorizonArguments& horizons,
                     const SortedMarker& marker, std::optional<std::size_t> stratum) {
  require_same_rows(sample, marker);
  const HorizonTimes times = horizon_times(sample, horizons);
  const Range range = positions_of(sample, stratum);
  const RocArrays out(marker, range);
  return out.to_python(sample.run([&](Workers& w) {
    const AtHorizons at(sample, times, w);
    const Buffer<RoleWeight> weights(at.sample.size());
    fill_role_weights(at.sample, at.horizons, 0, weights.data(), w);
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
    fit_accuracy(AtHorizons(sample, times, w), marker, range, cuts.data(),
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
                const std::vector<py::array>& predictions, bool of_survival, py::handle shares,
                std::size_t cells, std::array<Request, 3> requests) {
  const HorizonTimes times = horizon_times(sample, horizons);
  const std::size_t count = times.first.size();
  require(predictions.size() == count && count <= cells && cells <= count + 1,
          "array sizes differ");
  std::vector<PredictedColumn> columns;
  for (const py::array& each : predictions)
    columns.push_back(predicted_column(each, sample.rows()));
  const double* share = data<double>(shares, count);
  const FitArrays<HorizonCell> score(sample, requests[0], cells), null(sample, requests[1], cells),
      scaled(sample, requests[2], cells);
  require(score.output().needs_influence() ||
              !(null.output().needs_influence() || scaled.output().needs_influence()),
          "requests disagree");
  sample.run([&](Workers& w) {
    fit_brier(sample, times, {columns, of_survival}, share,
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
       CONCORDANT_FIELD(HorizonCell, is_followed), CONCORDANT_FIELD(HorizonCell, is_obstructed)});
  py::class_<SortedMarker>(m, "SortedMarker")
      .def(py::init(&sort_marker), "sample"_a, "marker"_a, "high_is_risk"_a,
           "within_strata"_a = true, "tolerance"_a = 0.0)
      .def(py::pickle(&pickle_marker, &unpickle_marker));
  py::class_<CensoringGroups, std::shared_ptr<CensoringGroups>>(m, "ScoreGroups")
      .def(py::init(&score_groups));
  m.def("horizon_sizes", &horizon_sizes);
  m.def("censoring_weights", &censoring_weights);
  m.def("obstacles", &obstacles);
  m.def("auc", &auc);
  m.def("roc_curve", &roc_curve);
  m.def("accuracy", &accuracy);
  m.def("heagerty_curve", &heagerty_curve);
  m.def("brier", &brier);
}

}  // namespace concordant
