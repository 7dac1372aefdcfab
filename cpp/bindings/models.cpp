// Kaplan-Meier and incidence curves, and Cox models.
#include "bindings/sample.hpp"
#include "models/curves.hpp"

namespace concordant {
namespace {

py::object curves(const HeldSample& sample, std::string_view of) {
  const CurveKind kind = of == "incidence"   ? CurveKind::kIncidence
                         : of == "censoring" ? CurveKind::kCensoring
                                             : CurveKind::kSurvival;
  // With entry, the variance follows each row from there to its exit.
  const Cohort* source = &sample;
  const std::vector<std::size_t> firsts = sample.run([&](Workers& w) {
    if (!sample.has_entry()) source = &sample.table_or_rows(w);
    return lay_out_curves(source->timeline(w));
  });
  const std::size_t room = firsts.back();
  const Output<CurveSummary> summaries(sample.strata());
  const Output<std::uint64_t> times(room), entry_times(sample.rows(), sample.has_entry());
  const Output<double> estimate(room), variance(room), at_risk(room), events(room), censored(room),
      event_free(room, kind == CurveKind::kIncidence), entered(sample.rows(), sample.has_entry());
  const CurveTable table{times.data,  estimate.data, variance.data,  at_risk.data,
                         events.data, censored.data, event_free.data};
  sample.run([&](Workers& w) {
    if (sample.has_entry()) fill_entries(sample, entry_times.data, entered.data, w);
    const bool needs_ends = sample.has_weights() || kind == CurveKind::kIncidence;
    estimate_curves(*source, needs_ends ? sample.other_ends(w) : nullptr, kind, firsts.data(),
                    table, summaries.data, w);
  });
  const NumberKind time_kind = sample.time_kind();
  return fields("strata"_a = summaries.array, "time"_a = as_numbers(times, time_kind),
                "estimate"_a = estimate.array, "variance"_a = variance.array,
                "at_risk"_a = at_risk.array, "events"_a = events.array,
                "censored"_a = censored.array,
                "event_free"_a = (event_free.data ? event_free : estimate).array,
                "entry_times"_a = entered.data ? as_numbers(entry_times, time_kind) : py::none(),
                "entered"_a = entered.array);
}

py::object cox(const HeldSample& sample, py::handle columns, bool efron, bool sandwich,
               const std::vector<double>& held) {
  const std::vector<Covariate> covariates = read_covariates(columns, sample.rows());
  require(held.empty() || held.size() == covariates.size(), "a coefficient is lacking");
  const CoxRequest request{.efron = efron, .sandwich = sandwich, .held = held};
  const std::uint64_t* time = nullptr;
  const CoxModel model = sample.run([&](Workers& w) {
    time = sample.sorted(w).time;
    return fit_model(sample.sorted(w), sample.other_ends(w), covariates, request, w);
  });
  const Output<std::uint64_t> event_times(model.positions.size());
  for (std::size_t k = 0; k < model.positions.size(); ++k) {
    event_times.data[k] = time[model.positions[k]];
  }
  const CoxFit& fit = model.fit;
  const double scale = std::ldexp(1.0, sample.weight_exponent());
  const double log_likelihood = scale * (fit.log_likelihood - fit.failing_weight * std::log(scale));
  return fields("coef"_a = copied(fit.coefficients), "covariance"_a = copied(fit.covariance),
                "log_likelihood"_a = log_likelihood,
                "event_times"_a = as_numbers(event_times, sample.time_kind()),
                "log_cumulative_hazard"_a = copied(model.log_cumulative_hazard));
}

py::object weights_by_row(const HeldSample& given) {
  const Output<double> weights(given.rows(), given.has_weights());
  if (!weights.data) return py::none();
  given.run([&](Workers& w) {
    const SortedSample& sample = given.sorted(w);
    for (std::size_t p = 0; p < sample.size(); ++p)
      weights.data[sample.order[p]] = sample.weights[p];
  });
  return weights.array;
}

}  // namespace

void bind_models(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(CurveSummary, first, steps, first_entry, entries, event_weight, is_emptied);
  m.def("curves", &curves, "sample"_a, "of"_a);
  m.def("fit_cox", &cox, "sample"_a, "covariates"_a, "efron"_a, "sandwich"_a, "held"_a);
  m.def("relative_weights", &weights_by_row);
}

}  // namespace concordant
