// The sample, as Python makes, derives and pickles it.
#include "bindings/sample.hpp"

#include "pairs/events.hpp"
#include "timeline/follow_up.hpp"

namespace concordant {
namespace {

using Held = std::unique_ptr<HeldSample>;

// A curve is (times, inverse): 1 / G is inverse[k] after times[k].
std::shared_ptr<const CensoringModel> censoring_model(py::handle curve, py::handle covariates,
                                                      py::handle groups, std::size_t rows) {
  if (curve.is_none() && covariates.is_none() && groups.is_none()) return nullptr;
  const auto model = std::make_shared<CensoringModel>();
  if (const Row* codes = data<Row>(groups, rows)) {
    model->groups.assign(codes, codes + rows);
    for (const std::size_t code : model->groups)
      model->group_count = std::max(model->group_count, code + 1);
    return model;
  }
  if (curve.is_none()) {
    model->covariates = read_covariates(covariates, rows);
    return model;
  }
  const auto [times, inverse] = curve.cast<std::pair<py::object, py::object>>();
  for (const Key time : keys(times)) model->starts.push_back(time + (time < ~Key{0}));
  const double* values = data<double>(inverse, model->starts.size());
  model->inverse.assign(values, values + model->starts.size());
  return model;
}

Held make_sample(py::object time, py::object event, py::object competing, py::object entry,
                 py::object strata, std::size_t stratum_count, py::object clusters,
                 std::size_t cluster_count, py::object weights, int weight_exponent,
                 py::object curve, py::object covariates, py::object groups, py::object counts,
                 unsigned threads) {
  const Column times = column(time);
  const std::size_t rows = times.size();
  const OutcomeColumns columns{
      .time = times,
      .entry = entry.is_none() ? std::nullopt : std::optional(column(entry, rows)),
      .event = flags(event, rows),
      .competing = flags(competing, rows),
      .strata = data<Row>(strata, rows),
      .stratum_count = stratum_count,
      .clusters = data<Row>(clusters, rows),
      .cluster_count = cluster_count,
      .weights = data<double>(weights, rows),
      .weight_exponent = weight_exponent,
      .counts = data<double>(counts, rows)};
  auto sample = std::make_unique<HeldSample>(
      columns, censoring_model(curve, covariates, groups, rows), threads);
  require(entry.is_none() || groups.is_none(), "groups take no entry");
  require(columns.event && stratum_count > 0 && sample->positions() <= kMaxRows, "not an outcome");
  sample->columns =
      py::make_tuple(time, event, competing, entry, strata, stratum_count, clusters, cluster_count,
                     weights, weight_exponent, curve, covariates, groups, counts, threads);
  sample->curve = curve;
  sample->covariates = covariates;
  sample->groups = groups;
  return sample;
}

Held derived(const py::object& given, const SampleChange& change) {
  const auto& original = given.cast<const HeldSample&>();
  Held sample =
      original.run([&](Workers&) { return std::make_unique<HeldSample>(original, change); });
  sample->columns = given;
  sample->curve = original.curve;
  sample->covariates = original.covariates;
  sample->groups = original.groups;
  return sample;
}

// The arguments that would make the same sample again.
py::tuple arguments_of(const HeldSample& given) {
  const std::size_t rows = given.rows();
  const Output<std::uint64_t> time(rows), entry(rows, given.has_entry());
  const Output<bool> event(rows), competing(rows, given.has_competing());
  const Output<Row> strata(rows, given.has_strata()), clusters(rows, given.has_clusters());
  const Output<double> weights(rows, given.has_sampling_weights()),
      counts(rows, given.has_counts());
  given.run([&](Workers& workers) {
    const SortedSample& sample = given.sorted(workers);
    for (std::size_t p = 0, s = 0; p < sample.size(); ++p) {
      while (p == sample.bounds[s + 1]) ++s;
      const Row row = sample.order[p];
      const Mark mark = sample.marks[p];
      (is_entry(mark) ? entry : time).data[row] = sample.time[p];
      if (is_entry(mark)) continue;
      event.data[row] = is_event(mark);
      if (competing.data) competing.data[row] = is_competing(mark);
      if (strata.data) strata.data[row] = static_cast<Row>(s);
      if (clusters.data) clusters.data[row] = sample.units[p];
      if (counts.data) counts.data[row] = sample.counts[p];
      if (weights.data)
        weights.data[row] =
            std::ldexp(sample.weights[p] / sample.copies(p), given.weight_exponent());
    }
  });
  const NumberKind kind = given.time_kind();
  return py::make_tuple(as_numbers(time, kind), event.array, competing.array,
                        entry.data ? as_numbers(entry, kind) : py::none(), strata.array,
                        given.strata(), clusters.array, given.units(), weights.array,
                        given.weight_exponent(), given.curve, given.covariates, given.groups,
                        counts.array, given.threads());
}

py::object without_strata(const HeldSample& given) {
  require(given.has_strata(), "it has no strata");
  py::list arguments(py::isinstance<py::tuple>(given.columns) ? given.columns
                                                              : arguments_of(given));
  arguments[4] = py::none();
  arguments[5] = 1;
  return py::type::of<HeldSample>()(*arguments);
}

py::object rows_by_stratum(const HeldSample& given) {
  return copied(given.run([&](Workers& workers) { return given.rows_by_stratum(workers); }));
}

py::object follow_up(const HeldSample& sample) {
  const FollowUpSpan span = sample.run([&](Workers& workers) {
    return find_follow_up_span(sample.table_or_rows(workers).timeline(workers));
  });
  const auto time = [&](std::optional<Key> key) {
    return key ? as_number(*key, sample.time_kind()) : py::none();
  };
  return fields("start"_a = time(span.start), "first_event"_a = time(span.first_event),
                "end"_a = time(span.end), "ends_in_censoring"_a = span.ends_in_censoring);
}

py::object count_events(const HeldSample& sample, py::handle tau) {
  const PairOptions options{.tau = limit_of(tau)};
  const EventSizes sizes = sample.run([&](Workers& workers) {
    const Cohort& cohort = sample.table_or_rows(workers);
    const CohortPairs pairs(cohort, options, workers);
    return measure_all_events(cohort.timeline(workers), pairs.rule, workers);
  });
  return fields("total"_a = static_cast<std::int64_t>(sizes.events),
                "to_tau"_a = static_cast<std::int64_t>(sizes.counted), "weight"_a = sizes.weight);
}

std::size_t rows_before(const HeldSample& sample, py::handle time) {
  const Key limit = limit_of(time);
  return sample.run([&](Workers& workers) {
    return count_rows_before(sample.table_or_rows(workers).timeline(workers), limit);
  });
}

py::object successions(const HeldSample& sample) {
  const auto& found = *sample.run([&](Workers& workers) { return &sample.successions(workers); });
  return found ? py::object(copied(*found)) : py::none();
}

Handovers find_handovers(const HeldSample& sample, py::handle horizon) {
  const Key limit = limit_of(horizon);
  return sample.run([&](Workers& workers) { return Handovers(sample.sorted(workers), limit); });
}

bool scores_change(const Handovers& handovers, py::handle scores, double tolerance,
                   double precision) {
  const double* by_row = data<double>(scores, handovers.rows());
  return without_gil(1, [&](Workers&) { return handovers.change(by_row, tolerance, precision); });
}

void release_columns(HeldSample& sample) {
  sample.run([&](Workers& workers) { sample.prepare(workers); });
  if (sample.is_derived()) return;
  sample.columns = py::none();
  sample.converted_event = {};
}

// Python's Undefined is raised with (cause, time, stratum, columns).
void translate_undefined(py::module_& m) {
  static const py::handle type = py::exception<Undefined>(m, "Undefined").release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Undefined& fault) {
      const char* causes[] = {"emptied",  "past curve", "tiny chance", "lost group",
                              "constant", "collinear",  "no maximum"};
      py::set_error(
          type, type(causes[static_cast<int>(fault.cause)], as_number(fault.time, fault.time_kind),
                     fault.stratum, fault.columns));
    }
  });
}

}  // namespace

std::vector<Covariate> read_covariates(py::handle given, std::size_t rows) {
  std::vector<Covariate> covariates;
  for (const py::handle each : given) {
    const auto [values, centre, noise] = each.cast<std::tuple<py::array, double, double>>();
    covariates.push_back({data<double>(values, rows), centre, noise});
  }
  require(!covariates.empty(), "a model needs a covariate");
  return covariates;
}

void bind_sample(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(Succession, earlier, later);
  translate_undefined(m);
  const py::none none;
  py::class_<HeldSample>(m, "Sample")
      .def(py::init(&make_sample), "time"_a, "event"_a, "competing"_a = none, "entry"_a = none,
           "strata"_a = none, "stratum_count"_a = 1, "clusters"_a = none, "cluster_count"_a = 0,
           "weights"_a = none, "weight_exponent"_a = 0, "curve"_a = none, "covariates"_a = none,
           "groups"_a = none, "counts"_a = none, "threads"_a = 1)
      .def("__reduce__",
           [](const HeldSample& sample) {
             return py::make_tuple(py::type::of<HeldSample>(), arguments_of(sample));
           })
      .def_property_readonly("threads", &HeldSample::threads)
      .def("resampled",
           [](const py::object& sample, py::handle drawn) {
             return derived(sample, {.drawn = view<Row>(drawn)});
           })
      .def("recounted",
           [](const py::object& sample, py::handle counts) {
             const auto& given = sample.cast<const HeldSample&>();
             require(given.has_counts(), "it has no counts");
             return derived(sample, {.counts = {data<double>(counts, given.rows()), given.rows()}});
           })
      .def("among",
           [](const py::object& sample, py::handle rows) {
             const std::size_t size = sample.cast<const HeldSample&>().rows();
             return derived(sample, {.kept = {flags(rows, size), size}});
           })
      .def("leaving_out",
           [](const py::object& sample, py::handle strata) {
             const std::size_t size = sample.cast<const HeldSample&>().strata();
             return derived(sample, {.left_out = {flags(strata, size), size}});
           })
      .def("without_strata", &without_strata)
      .def("with_curve",
           [](const py::object& sample, py::object curve) {
             Held changed =
                 derived(sample, {.censoring = censoring_model(curve, py::none(), py::none(), 0)});
             changed->curve = curve;
             changed->covariates = changed->groups = py::none();
             return changed;
           })
      .def("release_columns", &release_columns)
      .def("rows_by_stratum", &rows_by_stratum)
      .def("rows_before", &rows_before)
      .def("follow_up", &follow_up)
      .def("count_events", &count_events, "tau"_a = none)
      .def("successions", &successions);
  py::class_<Handovers>(m, "Handovers")
      .def(py::init(&find_handovers), py::keep_alive<1, 2>())
      .def("are_common", &Handovers::are_common)
      .def("change", &scores_change);
}

}  // namespace concordant
