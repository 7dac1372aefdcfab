// The AUC, ROC curves and the Brier score.
#include "bindings/estimates.hpp"
#include "horizon/brier.hpp"
#include "horizon/heagerty.hpp"
#include "timeline/curve_steps.hpp"

namespace concordant {
namespace {

// `first`, `last` and `inverse` are as in Horizon. `columns` are models by horizons.
std::unique_ptr<HeldHorizons> make_horizons(const py::object& of_sample, py::handle first,
                                            py::handle last, py::handle inverse,
                                            const std::vector<std::vector<py::array>>& columns,
                                            bool high_is_risk, bool by_score, double tolerance) {
  const auto& sample = of_sample.cast<const HeldSample&>();
  const std::vector<Key> firsts = keys(first), lasts = keys(last);
  require(!firsts.empty() && lasts.size() == firsts.size(), "array sizes differ");
  require(!by_score || (!columns.empty() && !sample.has_entry()),
          "groups need a marker, and take no entry");
  const double* inverses = data<double>(inverse, firsts.size());
  std::vector<Horizon> times;
  for (std::size_t h = 0; h < firsts.size(); ++h)
    times.push_back({firsts[h], lasts[h], inverses ? std::optional(inverses[h]) : std::nullopt});
  std::vector<std::vector<StridedColumn>> by_model;
  for (const auto& model : columns) {
    by_model.emplace_back();
    for (const py::array& each : model)
      by_model.back().push_back(strided_column(each, sample.rows()));
  }
  const auto models =
      std::make_shared<Models>(sample, std::move(by_model), MarkerOptions{high_is_risk, tolerance});
  auto horizons = std::make_unique<HeldHorizons>(sample, std::move(times), models, by_score);
  horizons->held = py::make_tuple(of_sample, columns);
  return horizons;
}

std::unique_ptr<HeldHorizons> for_resample(const HeldHorizons& original,
                                           const py::object& resample) {
  const auto& sample = resample.cast<const HeldSample&>();
  require(sample.positions() == original.sample.positions(), "array sizes differ");
  auto horizons =
      std::make_unique<HeldHorizons>(sample, original.times, original.models, original.by_score);
  horizons->held = py::make_tuple(original.held, resample);
  return horizons;
}

py::tuple sizes(const HeldHorizons& horizons, Request request) {
  return run_statistic<HorizonEstimate>(
      horizons.sample, request, horizons.size(),
      [&](const auto& out, Workers& w) { measure_horizons(horizons, out, w); });
}

// Horizons by rows.
py::object censoring_weights(const HeldHorizons& horizons) {
  const Output<double> by_row(Shape{horizons.size(), horizons.sample.rows()});
  horizons.run([&](Workers& w) {
    const SortedSample& sample = horizons.sample.sorted(w);
    horizons.for_each(w, [&](std::size_t h, const AtHorizon& at) {
      const Buffer<double> ipcw = at.ipcw(w);
      for (std::size_t p = 0; p < sample.size(); ++p) {
        if (!is_entry(sample.marks[p])) by_row.data[h * sample.rows + sample.order[p]] = ipcw[p];
      }
    });
  });
  return by_row.array;
}

// For each horizon None, or the time and the stratum of its last obstacle.
py::object obstacles(const HeldHorizons& horizons) {
  std::vector<std::optional<Undefined>> found(horizons.size());
  horizons.run([&](Workers& workers) {
    horizons.for_each(workers, [&](std::size_t h, const AtHorizon& at) {
      for (const auto& each : at.obstacles) {
        if (each) found[h] = each;
      }
    });
  });
  py::list described;
  for (const auto& each : found) {
    described.append(each ? py::make_tuple(as_number(each->time, each->time_kind), each->stratum)
                          : py::object(py::none()));
  }
  return described;
}

py::tuple aucs(const HeldHorizons& horizons, Request request) {
  const ModelArrays<HorizonEstimate> arrays(horizons.sample, request, horizons.models->size(),
                                            horizons.size());
  horizons.run([&](Workers& w) { estimate_aucs(horizons, arrays.output(), w); });
  return arrays.to_python();
}

// A model's marker at the only horizon: over all rows, or within one stratum.
struct MarkerRange {
  MarkerRange(const HeldHorizons& horizons, std::size_t model, std::optional<std::size_t> stratum) {
    require(horizons.size() == 1 && stratum < horizons.sample.strata(), "there is no such curve");
    horizons.run([&](Workers& w) {
      marker = horizons.models->at(0, w).at(model);
      sorted = stratum ? &marker->within_strata(w) : &marker->across_strata(w);
      const SortedSample& sample = horizons.sample.sorted(w);
      range = stratum ? sample.stratum(*stratum) : Range{0, sample.size()};
    });
  }

  std::shared_ptr<const Marker> marker;
  const SortedMarker* sorted;
  Range range;
};

struct RocArrays {
  explicit RocArrays(const MarkerRange& some)
      : kind(some.marker->kind()),
        size(count_distinct({some.sorted->marks.data() + some.range.begin, some.range.size()}) + 1),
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

py::object roc_curve(const HeldHorizons& horizons, std::size_t model,
                     std::optional<std::size_t> stratum) {
  const MarkerRange some(horizons, model, stratum);
  const RocArrays out(some);
  return out.to_python(horizons.run([&](Workers& w) {
    return fill_roc_curve(horizons.only(w), *some.sorted, some.range, out.table(), w);
  }));
}

py::tuple accuracy(const HeldHorizons& horizons, std::size_t model,
                   std::optional<std::size_t> stratum, const std::vector<Row>& cuts,
                   Request request) {
  const MarkerRange some(horizons, model, stratum);
  const auto arrays = [&] {
    return EstimateArrays<HorizonEstimate>(horizons.sample, request, cuts.size());
  };
  const auto sensitivity = arrays(), specificity = arrays(), ppv = arrays(), npv = arrays();
  horizons.run([&](Workers& w) {
    estimate_accuracy(horizons.only(w), *some.sorted, some.range, cuts.data(),
                      {sensitivity.output(), specificity.output(), ppv.output(), npv.output()}, w);
  });
  return py::make_tuple(sensitivity.to_python(), specificity.to_python(), ppv.to_python(),
                        npv.to_python());
}

py::object heagerty_curve(const HeldHorizons& horizons, std::string_view name, double span) {
  require(horizons.sample.strata() == 1 && !horizons.sample.has_entry(), "not a plain sample");
  const Estimator estimator = name == "bayes"  ? Estimator::kBayes
                              : name == "rank" ? Estimator::kRankNeighbours
                                               : Estimator::kDistanceNeighbours;
  const MarkerRange all(horizons, 0, {});
  const RocArrays out(all);
  const HeagertyArea area = horizons.run([&](Workers& w) {
    const SortedSample& sample = horizons.sample.sorted(w);
    const HeagertyRequest request{estimator, span, first_after(sample, 0, horizons.times[0].last)};
    return fill_heagerty_curve(sample, all.sorted->order(), all.sorted->values.data(), request,
                               out.table(), w);
  });
  return out.to_python(area.share_of_cases, area.auc);
}

py::tuple brier(const HeldHorizons& horizons, py::handle shares, bool with_integral,
                Request request, bool pairs_scaled) {
  const std::size_t models = horizons.models->size(), count = horizons.size() + with_integral;
  for (std::size_t h = 0; models > 0 && h < horizons.size(); ++h)
    require(horizons.models->column(0, h).doubles(), "not probabilities");
  const double* share = data<double>(shares, horizons.size());
  const auto [errors, by_stratum, by_row, paired, paired_in_strata] = request;
  const Request of_null{errors, by_stratum, false, false, false};
  const Request of_scaled{errors, by_stratum, false, paired && pairs_scaled, paired_in_strata};
  const Sample& sample = horizons.sample;
  const ModelArrays<HorizonEstimate> score(sample, request, models, count),
      null(sample, of_null, models, count), scaled(sample, of_scaled, models, count);
  horizons.run([&](Workers& w) {
    estimate_brier(horizons, share, {score.output(), null.output(), scaled.output()}, w);
  });
  return py::make_tuple(score.to_python(), null.to_python(), scaled.to_python());
}

}  // namespace

void bind_horizons(py::module_& m) {
  declare_record<HorizonEstimate>({CONCORDANT_FIELD(HorizonEstimate, n_cases),
                                   CONCORDANT_FIELD(HorizonEstimate, n_controls),
                                   CONCORDANT_FIELD(HorizonEstimate, effective_cases),
                                   CONCORDANT_FIELD(HorizonEstimate, effective_controls),
                                   CONCORDANT_FIELD(HorizonEstimate, case_weight),
                                   CONCORDANT_FIELD(HorizonEstimate, control_weight),
                                   CONCORDANT_FIELD(HorizonEstimate, is_followed),
                                   CONCORDANT_FIELD(HorizonEstimate, lacks_weights)});
  py::class_<HeldHorizons>(m, "Horizons")
      .def(py::init(&make_horizons))
      .def("for_resample", &for_resample)
      .def("sizes", &sizes)
      .def("censoring_weights", &censoring_weights)
      .def("obstacles", &obstacles);
  m.def("aucs", &aucs);
  m.def("roc_curve", &roc_curve);
  m.def("accuracy", &accuracy);
  m.def("heagerty_curve", &heagerty_curve);
  m.def("brier", &brier);
}

}  // namespace concordant
