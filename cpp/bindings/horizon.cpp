#include "bindings/horizons.hpp"
#include "horizon/heagerty.hpp"
#include "horizon/roc.hpp"
#include "sample/curves.hpp"

namespace concordant {
namespace {

MarkerOrder read_order(py::handle order, const Sample& sample) {
  return {data<Row>(order.attr("positions"), sample.size()),
          data<Mark>(order.attr("marks"), sample.size())};
}

struct RocArrays {
  RocArrays(py::handle given, MarkerOrder order, Range range, const Sample& sample)
      : kind(column(given.attr("values")).kind()),
        values(bits(given.attr("values"), sample.size())),
        size(count_distinct({order.marks + range.begin, range.size()}) + 1),
        thresholds(size),
        sensitivity(size),
        specificity(size) {
    thresholds.data[0] = 0;
  }
  RocTable table() const { return {thresholds.data, sensitivity.data, specificity.data}; }

  template <class... More>
  py::object to_python(double share_of_cases, More&&... more) const {
    return fields("thresholds"_a = as_numbers(thresholds, kind),
                  "sensitivity"_a = sensitivity.array, "specificity"_a = specificity.array,
                  "share_of_cases"_a = share_of_cases, std::forward<More>(more)...);
  }

  NumberKind kind;
  const std::uint64_t* values;
  std::size_t size;
  Output<std::uint64_t> thresholds;
  Output<double> sensitivity, specificity;
};

py::object sizes(py::handle horizons, unsigned threads) {
  const auto nothing = [](const StratumAtHorizon&, Term*, Workers&) { return Term{}; };
  return AtHorizons(horizons).evaluate(nothing, py::none(), threads).attr("sizes");
}

py::object auc(py::handle horizons, py::handle order, py::handle request, unsigned threads) {
  const AtHorizons at(horizons);
  return at.evaluate(auc_metric(read_order(order, at.sample), at.sample.enclosed), request,
                     threads);
}

py::object roc_curve(py::handle horizons, py::handle given, std::optional<std::size_t> stratum,
                     unsigned threads) {
  const AtHorizons at(horizons);
  const MarkerOrder order = read_order(given, at.sample);
  const Range range = at.range(stratum);
  const RocArrays out(given, order, range, at.sample);
  return out.to_python(without_gil(threads, [&](Workers& w) {
    const Buffer<RoleWeight> weights(at.sample.size());
    fill_role_weights(at.sample, at.horizons, weights.data(), w);
    return fill_roc_curve(order, out.values, range, weights.data(), out.table(), w);
  }));
}

py::object accuracy(py::handle horizons, py::handle given, std::optional<std::size_t> stratum,
                    std::size_t cut, const std::string& name, py::handle request,
                    unsigned threads) {
  const AtHorizons at(horizons);
  const Accuracy measure = name == "sensitivity"   ? Accuracy::kSensitivity
                           : name == "specificity" ? Accuracy::kSpecificity
                           : name == "ppv"         ? Accuracy::kPositivePredictive
                                                   : Accuracy::kNegativePredictive;
  std::vector<Flag> positive(at.sample.size());
  mark_positives(read_order(given, at.sample), at.range(stratum), cut, positive.data());
  return at.evaluate(accuracy_metric(measure, positive.data()), request, threads);
}

py::object heagerty(py::handle of_sample, py::handle given, std::size_t ended,
                    const std::string& estimator, double span, unsigned threads) {
  const Sample sample = read_sample(of_sample);
  require(sample.strata() == 1 && !sample.has_entry() && ended <= sample.size(),
          "not a plain sample");
  const MarkerOrder order = read_order(given, sample);
  const HeagertyRequest request{estimator == "bayes"  ? Estimator::kBayes
                                : estimator == "rank" ? Estimator::kRankNeighbours
                                                      : Estimator::kDistanceNeighbours,
                                span, ended};
  const RocArrays out(given, order, {0, sample.size()}, sample);
  const HeagertyArea area = without_gil(threads, [&](Workers& w) {
    return fill_heagerty_curve(sample, order, out.values, request, out.table(), w);
  });
  return out.to_python(area.share_of_cases, "auc"_a = area.auc);
}

}  // namespace

void bind_horizon(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(HorizonSizes, rows, weight, cases, controls, case_weight, control_weight,
                       squared_case_weight, squared_control_weight, followed);
  m.def("horizon_sizes", &sizes, py::kw_only(), "horizons"_a, "threads"_a);
  m.def("auc", &auc, py::kw_only(), "horizons"_a, "order"_a, "request"_a, "threads"_a);
  m.def("roc_curve", &roc_curve, py::kw_only(), "horizons"_a, "order"_a, "stratum"_a, "threads"_a);
  m.def("accuracy", &accuracy, py::kw_only(), "horizons"_a, "order"_a, "stratum"_a, "cut"_a,
        "measure"_a, "request"_a, "threads"_a);
  m.def("heagerty_curve", &heagerty, py::kw_only(), "sample"_a, "order"_a, "ended"_a, "estimator"_a,
        "span"_a, "threads"_a);
}

}  // namespace concordant
