// Harrell's C and its relatives, for one model or several.
#include "concordance/concordance.hpp"

#include "bindings/estimates.hpp"

namespace concordant {
namespace {

template <class Statistic>
py::tuple estimate_counts(const HeldSample& sample, PairOptions options, Request request,
                          const Statistic& statistic) {
  if (counts_are_whole(sample, options)) {
    return run_statistic<ConcordanceEstimate<std::int64_t>>(sample, request, {}, statistic);
  }
  return run_statistic<ConcordanceEstimate<double>>(sample, request, {}, statistic);
}

py::tuple concordance(const HeldSample& sample, const PairArguments& pairs, py::handle score,
                      bool high_is_risk, Request request) {
  const PairOptions options = pair_options(pairs);
  const Column scores = column(score, sample.rows());
  return estimate_counts(sample, options, request, [&](const auto& out, Workers& workers) {
    estimate_concordance(sample, options, scores, high_is_risk, out, workers);
  });
}

py::tuple concordances(const HeldSample& sample, const PairArguments& pairs,
                       const std::vector<py::array>& models, bool high_is_risk, Request request,
                       const HeldHorizons* horizon) {
  PairOptions options = pair_options(pairs);
  options.horizon = horizon;
  require(!horizon || horizon->sample.positions() == sample.positions(), "array sizes differ");
  require(!horizon || options.weighting == Weighting::kUno, "only Uno's C has a horizon");
  std::vector<Column> scores;
  for (const py::array& each : models) scores.push_back(column(each, sample.rows()));
  const auto compare = [&]<class Count>(Count) {
    const ModelArrays<ConcordanceEstimate<Count>> arrays(sample, request, scores.size());
    sample.run([&](Workers& w) {
      estimate_concordances(sample, options, scores, high_is_risk, arrays.output(), w);
    });
    return arrays.to_python();
  };
  return counts_are_whole(sample, options) ? compare(std::int64_t{}) : compare(double{});
}

py::tuple antolini(const HeldSample& sample, const PairArguments& pairs, py::handle starts,
                   py::handle times, const py::function& column_at, Request request) {
  const PairOptions options = pair_options(pairs);
  const std::vector<Key> steps = keys(starts);
  require(!steps.empty(), "the grid has no time");
  py::object current;
  const auto next_column = [&](std::size_t step) {
    const py::gil_scoped_acquire gil;
    current = column_at(step);
    return strided_column(current, sample.rows());
  };
  const SurvivalCurves curves{steps, data<double>(times, steps.size()), next_column};
  return estimate_counts(sample, options, request, [&](const auto& out, Workers& workers) {
    estimate_antolini(sample, options, curves, out, workers);
  });
}

py::object latest_as_tuple(std::optional<LatestEvent> latest, NumberKind kind) {
  if (!latest) return py::none();
  return py::make_tuple(as_number(latest->time, kind), latest->at_risk, latest->stratum);
}

py::object latest_event(const HeldSample& sample, const PairArguments& pairs) {
  const PairOptions options = pair_options(pairs);
  const auto find = [&](Workers& w) {
    return find_latest_event(sample.table_or_rows(w), options, w);
  };
  return latest_as_tuple(sample.run(find), sample.time_kind());
}

py::object latest_event_in_table(const LifeTable& table, const PairArguments& pairs) {
  const PairOptions options = pair_options(pairs);
  const auto find = [&](Workers& w) { return find_latest_event(table, options, w); };
  return latest_as_tuple(without_gil(1, find), table.view().time_kind);
}

template <class Count>
void declare_counts() {
  using Record = ConcordanceEstimate<Count>;
  declare_record<Record>({CONCORDANT_FIELD(Record, concordant),
                          CONCORDANT_FIELD(Record, discordant), CONCORDANT_FIELD(Record, tied_risk),
                          CONCORDANT_FIELD(Record, tied_time), CONCORDANT_FIELD(Record, tied_both),
                          CONCORDANT_FIELD(Record, n_events),
                          CONCORDANT_FIELD(Record, n_events_to_tau)});
}

}  // namespace

void bind_concordance(py::module_& m) {
  declare_counts<std::int64_t>();
  declare_counts<double>();
  m.def("concordance", &concordance);
  m.def("concordances", &concordances);
  m.def("antolini", &antolini);
  m.def("latest_event", &latest_event);
  m.def("latest_event", &latest_event_in_table);
}

}  // namespace concordant
