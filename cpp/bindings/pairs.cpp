#include "bindings/arrays.hpp"
#include "pairs/events.hpp"
#include "pairs/harrell.hpp"
#include "pairs/inspection.hpp"
#include "pairs/near_ties.hpp"
#include "pairs/pair_influence.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {
namespace {

using WholeTotals = PairTotals<std::int64_t>;
using RealTotals = PairTotals<double>;

py::object whole(WideSum sum) { return (py::int_(sum.high) << py::int_(32)) + py::int_(sum.low); }

py::object to_python(const Moments& moments) {
  return fields("net_squared"_a = whole(moments.net_squared),
                "net_by_comparable"_a = whole(moments.net_by_comparable),
                "comparable_squared"_a = whole(moments.comparable_squared));
}

HarrellSums count_bare(const Column& time, std::span<const Flag> event, const Column& score,
                       bool with_moments, Workers& workers) {
  HarrellSums sums = harrell(time, event, score, with_moments, workers);
  sums.events = count_flags(event, workers);
  return sums;
}

HarrellSums bare(py::handle time, py::handle event, py::handle score, bool with_moments,
                 unsigned threads) {
  const Column times = column(time);
  const Column scores = column(score, times.size());
  const std::span events(flags(event, times.size()), times.size());
  return without_gil(
      threads, [&](Workers& w) { return count_bare(times, events, scores, with_moments, w); });
}

// Nothing unless the arguments are arrays on which no rule for input has anything to say.
std::optional<HarrellSums> bare_if_clean(py::handle time, py::handle event, py::handle score,
                                         bool with_moments, unsigned threads) {
  const auto is_plain = [&](py::handle object) {
    if (!py::type::handle_of(object).is(py::type::handle_of(time)))
      return false;  // Such as masked.
    const auto array = py::reinterpret_borrow<py::array>(object);
    return array.ndim() == 1 && array.size() == py::reinterpret_borrow<py::array>(time).size() &&
           reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() == 0;
  };
  const auto times = as_column(time), scores = as_column(score);
  const bool has_flags = holds<bool>(event);
  const auto codes = has_flags ? std::nullopt : as_column(event);
  if (!(times && scores && (has_flags || codes))) return {};
  if (!(is_plain(time) && is_plain(event) && is_plain(score)) || times->size() > kMaxRows)
    return {};

  const std::size_t rows = times->size();
  const Flag* given = has_flags ? flags(event, rows) : nullptr;
  return without_gil(threads, [&](Workers& w) -> std::optional<HarrellSums> {
    const Buffer<Flag> converted = codes ? Buffer<Flag>(rows) : Buffer<Flag>();
    if (codes && !copy_as_flags(*codes, converted.data(), w)) return {};
    if (has_nan(*times, w) || has_nan(*scores, w) || may_have_overflowed(*scores, w)) return {};
    const std::span<const Flag> events(codes ? converted.data() : given, rows);
    if (may_be_signed(*times, events)) return {};
    return count_bare(*times, events, *scores, with_moments, w);
  });
}

template <class Weight, class Total>
py::object add(const Sample& sample, const Column& score, bool high_is_risk, const PairRule& rule,
               py::handle sums, bool overwrite, unsigned threads) {
  RowSums<Weight> row_sums;
  if (!sums.is_none()) {
    row_sums = {const_cast<Weight*>(data<Weight>(sums.attr("comparable"), sample.size())),
                const_cast<Weight*>(data<Weight>(sums.attr("net"), sample.size())), overwrite};
  }
  Output<PairTotals<Total>> totals(sample.strata());
  without_gil(threads, [&](Workers& w) {
    add_pairs(sample, score, high_is_risk, rule, row_sums, totals.data, w);
  });
  return totals.array;
}

py::object pairs(py::handle given, py::handle score, bool high_is_risk, py::handle first,
                 py::handle last, py::handle time_weights, py::handle uno, py::handle sums,
                 bool overwrite, unsigned threads) {
  const Sample sample = read_sample(given);
  const PairRule rule{positions_in_strata(first, sample), positions_in_strata(last, sample),
                      data<double>(time_weights, sample.size()), read_observation(uno, sample),
                      given.attr("has_competing").cast<bool>()};
  require(std::equal(rule.first, rule.first + sample.strata(), rule.last, std::less_equal()),
          "a stretch of events ends before it begins");
  const auto run =
      rule.in_whole_numbers(sample) ? add<std::int32_t, std::int64_t> : add<double, double>;
  return run(sample, column(score, sample.rows), high_is_risk, rule, sums, overwrite, threads);
}

template <class Weight, class Total>
py::object influence_of(const Sample& sample, py::handle totals, py::handle sums,
                        py::handle request, unsigned threads) {
  const auto* of_strata = data<PairTotals<Total>>(totals, sample.strata());
  const Weight* comparable = data<Weight>(sums.attr("comparable"), sample.size());
  const Weight* net = data<Weight>(sums.attr("net"), sample.size());
  const InfluenceArrays out(request, sample, {});
  without_gil(threads, [&](Workers& w) {
    *out.pooled.data = sum_pair_influence(sample, of_strata, comparable, net, out.output(), w);
  });
  return out.to_python();
}

py::object influence(py::handle sample, py::handle totals, py::handle sums, py::handle request,
                     unsigned threads) {
  const auto run = holds<WholeTotals>(totals) ? influence_of<std::int32_t, std::int64_t>
                                              : influence_of<double, double>;
  return run(read_sample(sample), totals, sums, request, threads);
}

py::object moments(py::handle sums, unsigned threads) {
  const auto comparable = view<std::int32_t>(sums.attr("comparable"));
  const auto* net = data<std::int32_t>(sums.attr("net"), comparable.size());
  return to_python(
      without_gil(threads, [&](Workers& w) { return row_moments(comparable, net, w); }));
}

py::object event_sizes(py::handle given, py::handle last, py::handle time_weights,
                       unsigned threads) {
  const Sample sample = read_sample(given);
  const Row* limits = positions_in_strata(last, sample);
  const double* weights = data<double>(time_weights, sample.size());
  Output<EventSizes> sizes(sample.strata());
  without_gil(threads, [&](Workers& w) { measure_events(sample, limits, weights, sizes.data, w); });
  return sizes.array;
}

py::object last_events(py::handle given, py::handle last, unsigned threads) {
  const Sample sample = read_sample(given);
  const Row* limits = positions_in_strata(last, sample);
  Output<LastEvent> found(sample.strata());
  without_gil(threads, [&](Workers& w) { find_last_events(sample, limits, found.data, w); });
  return found.array;
}

py::object varying_strata(py::handle given, py::handle score) {
  const Sample sample = read_sample(given);
  const Column scores = column(score, sample.rows);
  Output<bool> varies(sample.strata());
  without_gil(1, [&](Workers&) {
    find_varying_strata(sample, scores, reinterpret_cast<Flag*>(varies.data));
  });
  return varies.array;
}

py::object near_ties(py::handle given, py::handle by_score, double tolerance, bool single,
                     py::handle time_weights, unsigned threads) {
  const Sample sample = read_sample(given);
  const std::span scores(data<double>(by_score.attr("values"), sample.size()), sample.size());
  const Row* positions = data<Row>(by_score.attr("positions"), sample.size());
  const double* weights = data<double>(time_weights, sample.size());
  const NearTies ties = without_gil(threads, [&](Workers& w) {
    return count_near_ties(sample, scores, positions, tolerance, single, weights, w);
  });
  return fields("concordant"_a = ties.concordant, "discordant"_a = ties.discordant,
                "weighted_concordant"_a = ties.weighted_concordant,
                "weighted_discordant"_a = ties.weighted_discordant);
}

std::int64_t shared_times(py::handle given, unsigned threads) {
  const Sample sample = read_sample(given);
  return without_gil(threads, [&](Workers& w) { return count_shared_times(sample, w); });
}

}  // namespace

void bind_pairs(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(WholeTotals, comparable, net, tied_risk, tied_events, tied_both);
  PYBIND11_NUMPY_DTYPE(RealTotals, comparable, net, tied_risk, tied_events, tied_both);
  PYBIND11_NUMPY_DTYPE(EventSizes, events, counted, weight, squared_weight);
  PYBIND11_NUMPY_DTYPE(LastEvent, position, at_risk);
  // A class of its own, because a small call would spend a tenth of its time on `fields`.
  const auto total = [](std::int64_t WholeTotals::* field) {
    return [field](const HarrellSums& sums) { return sums.totals.*field; };
  };
  py::class_<HarrellSums>(m, "HarrellSums")
      .def_property_readonly("comparable", total(&WholeTotals::comparable))
      .def_property_readonly("net", total(&WholeTotals::net))
      .def_property_readonly("tied_risk", total(&WholeTotals::tied_risk))
      .def_property_readonly("tied_events", total(&WholeTotals::tied_events))
      .def_property_readonly("tied_both", total(&WholeTotals::tied_both))
      .def_readonly("events", &HarrellSums::events)
      .def_property_readonly("moments",
                             [](const HarrellSums& sums) { return to_python(sums.moments); });
  m.def("harrell", &bare, py::kw_only(), "time"_a, "event"_a, "score"_a, "with_moments"_a,
        "threads"_a);
  m.def("harrell_if_clean", &bare_if_clean, py::kw_only(), "time"_a, "event"_a, "score"_a,
        "with_moments"_a, "threads"_a);
  m.def("add_pairs", &pairs, py::kw_only(), "sample"_a, "score"_a, "high_is_risk"_a, "first"_a,
        "last"_a, "time_weights"_a, "uno"_a, "sums"_a, "overwrite"_a, "threads"_a);
  m.def("pair_influence", &influence, py::kw_only(), "sample"_a, "totals"_a, "sums"_a, "request"_a,
        "threads"_a);
  m.def("row_moments", &moments, py::kw_only(), "sums"_a, "threads"_a);
  m.def("event_sizes", &event_sizes, py::kw_only(), "sample"_a, "last"_a, "time_weights"_a,
        "threads"_a);
  m.def("last_events", &last_events, py::kw_only(), "sample"_a, "last"_a, "threads"_a);
  m.def("varying_strata", &varying_strata, py::kw_only(), "sample"_a, "score"_a);
  m.def("near_ties", &near_ties, py::kw_only(), "sample"_a, "by_score"_a, "tolerance"_a, "single"_a,
        "time_weights"_a, "threads"_a);
  m.def("shared_times", &shared_times, py::kw_only(), "sample"_a, "threads"_a);
}

}  // namespace concordant
