#include <algorithm>

#include "bindings/arrays.hpp"
#include "sample/arrange.hpp"
#include "sample/clusters.hpp"
#include "sample/curves.hpp"
#include "sample/timefix.hpp"
#include "sort/labels.hpp"

namespace concordant {
namespace {

struct SortedArrays {
  explicit SortedArrays(std::size_t size) : order(size), marks(size), values(size) {}
  SortedColumn columns() const { return {order.data, marks.data, values.data}; }

  Output<Row> order;
  Output<Mark> marks;
  Output<std::uint64_t> values;
};

py::object labels(py::handle given, unsigned threads) {
  const Column values = column(given);
  Output<Row> codes(values.size());
  const auto examples =
      without_gil(threads, [&](Workers& w) { return number_labels(values, codes.data, w); });
  return fields("codes"_a = codes.array, "examples"_a = copied(examples));
}

py::object timefix(py::handle time, double unit, unsigned threads) {
  const Column times = column(time);
  Output<std::uint64_t> merged(times.size());
  without_gil(threads, [&](Workers& w) { merge_close_times(times, unit, merged.data, w); });
  return as_numbers(merged, times.kind());
}

py::object outcome(py::handle time, py::handle event, py::handle competing, py::handle entry,
                   py::handle strata, std::size_t stratum_count, unsigned threads) {
  const Column times = column(time);
  const std::size_t rows = times.size();
  OutcomeColumns given{
      times, {}, flags(event, rows), flags(competing, rows), data<Row>(strata, rows)};
  if (!entry.is_none()) given.entry = column(entry, rows);
  const std::size_t positions = given.entry ? 2 * rows : rows;
  require(positions <= kMaxRows && stratum_count > 0, "too many rows, or no stratum");
  const SortedArrays sorted(positions);
  Output<Row> bounds(stratum_count + 1);
  without_gil(threads, [&](Workers& w) {
    sort_outcome(given, sorted.columns(), {bounds.data, stratum_count + 1}, w);
  });
  return fields("order"_a = sorted.order.array, "marks"_a = sorted.marks.array,
                "time"_a = as_numbers(sorted.values, times.kind()), "bounds"_a = bounds.array);
}

py::object by_marker(py::handle given, py::handle marker, bool high_is_risk, bool within_strata,
                     unsigned threads) {
  const Sample sample = read_sample(given);
  const Column values = column(marker, sample.rows);
  const Row all[] = {0, static_cast<Row>(sample.size())};
  const std::span<const Row> bounds = within_strata ? sample.bounds : all;
  const SortedArrays sorted(sample.size());
  without_gil(threads, [&](Workers& w) {
    sort_by_marker(sample, values, high_is_risk, bounds, sorted.columns(), w);
  });
  return fields("positions"_a = sorted.order.array, "marks"_a = sorted.marks.array,
                "values"_a = as_numbers(sorted.values, values.kind()));
}

template <class T, class Convert>
py::object gathered(py::handle values, py::handle indices, unsigned threads, Convert convert) {
  const auto from = view<T>(values);
  const auto order = view<Row>(indices);
  Output<T> out(order.size());
  without_gil(threads, [&](Workers& w) {
    for_each_chunk(order.size(), w, [&](Range chunk) {
      gather(from.data(), order.subspan(chunk.begin, chunk.size()),
             [=, to = out.data + chunk.begin](std::size_t i, T value) { to[i] = convert(value); });
    });
  });
  return out.array;
}

py::object gather_weights(py::handle values, py::handle order, double scale, unsigned threads) {
  // Whatever the caller's array holds by now, no weight is negative or NaN.
  return gathered<double>(values, order, threads,
                          [=](double weight) { return weight > 0 ? weight * scale : 0; });
}

py::object gather_codes(py::handle codes, py::handle order, unsigned threads) {
  return gathered<Row>(codes, order, threads, [](Row code) { return code; });
}

py::object other_ends(py::handle given, unsigned threads) {
  const Sample sample = read_sample(given);
  require(sample.has_entry(), "the sample has no entries");
  Output<Row> other_end(sample.size());
  without_gil(threads, [&](Workers& w) { find_other_ends(sample, other_end.data, w); });
  return other_end.array;
}

py::object enclosed(py::handle given, py::handle groups, std::size_t group_count) {
  const Sample sample = read_sample(given);
  require(sample.units, "the sample has no clusters");
  const Row* codes = data<Row>(groups, sample.size());
  const Output<bool> found(sample.size());
  const bool any = without_gil(1, [&](Workers&) {
    return find_enclosed(sample, codes, group_count, reinterpret_cast<Flag*>(found.data));
  });
  return any ? found.array : py::none();
}

py::object successions(py::handle given) {
  const Sample sample = read_sample(given);
  require(sample.has_entry(), "the sample has no entries");
  return copied(without_gil(1, [&](Workers&) { return find_successions(sample); }));
}

py::object positions(py::handle given, py::handle time, py::handle at, bool before) {
  const Sample sample = read_sample(given);
  const Column times = column(time, sample.size());
  const Column limits = column(at);
  Output<Row> found(Shape{limits.size(), sample.strata()});
  without_gil(1, [&](Workers&) { positions_after(sample, times, limits, before, found.data); });
  return found.array;
}

bool any_censored(py::handle given) {
  const Sample sample = read_sample(given);
  for (std::size_t p = 0; p < sample.size(); ++p) {
    if (is_censored(sample.marks[p]) && sample.weight(p) > 0) return true;
  }
  return false;
}

py::object time_weights(py::handle given, const std::string& weighting, unsigned threads) {
  const Sample sample = read_sample(given);
  const TimeWeight kind = weighting == "logrank" ? TimeWeight::kLogRank
                          : weighting == "peto"  ? TimeWeight::kPeto
                                                 : TimeWeight::kInverseObservation;
  Output<double> weights(sample.size());
  Output<Row> emptied(sample.strata());
  without_gil(threads,
              [&](Workers& w) { fill_time_weights(sample, kind, weights.data, emptied.data, w); });
  return fields("weights"_a = weights.array, "emptied"_a = emptied.array);
}

py::object curve(py::handle given, const std::string& of, double weight_scale) {
  const Sample sample = read_sample(given);
  require(sample.strata() == 1, "a curve has one stratum");
  const CurveKind kind = of == "incidence"   ? CurveKind::kIncidence
                         : of == "censoring" ? CurveKind::kCensoring
                                             : CurveKind::kSurvival;
  const py::object sorted_time = given.attr("sorted_time");
  const std::uint64_t* time = bits(sorted_time, sample.size());
  const bool needs_ends = sample.weights || kind == CurveKind::kIncidence;
  const Row* other_end = needs_ends ? read_other_ends(given, sample) : nullptr;
  const std::size_t room = count_distinct({sample.marks, sample.size()});
  Output<std::uint64_t> times(room);
  Output<double> estimate(room), variance(room), at_risk(room), events(room), censored(room);
  Output<double> event_free(room, kind == CurveKind::kIncidence);
  const CurveTable table{times.data,  estimate.data, variance.data,  at_risk.data,
                         events.data, censored.data, event_free.data};
  const CurveEnd end = without_gil(
      1, [&](Workers&) { return fill_curve(sample, time, other_end, kind, weight_scale, table); });
  const py::slice lines(0, static_cast<py::ssize_t>(end.lines), 1);
  return fields("time"_a = as_numbers(times, column(sorted_time).kind())[lines],
                "estimate"_a = estimate.array[lines], "variance"_a = variance.array[lines],
                "at_risk"_a = at_risk.array[lines], "events"_a = events.array[lines],
                "censored"_a = censored.array[lines],
                "event_free"_a = (event_free.data ? event_free : estimate).array[lines],
                "emptied"_a = end.emptied);
}

}  // namespace

const Row* positions_in_strata(py::handle given, const Sample& sample) {
  const Row* positions = data<Row>(given, sample.strata());
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    require(sample.bounds[s] <= positions[s] && positions[s] <= sample.bounds[s + 1],
            "a position lies outside its stratum");
  }
  return positions;
}

Sample read_sample(py::handle given) {
  Sample sample;
  sample.order = view<Row>(given.attr("order"));
  sample.marks = data<Mark>(given.attr("marks"), sample.size());
  sample.bounds = view<Row>(given.attr("bounds"));
  sample.weights = data<double>(given.attr("weights"), sample.size());
  sample.rows = given.attr("n").cast<std::size_t>();
  sample.units = data<Row>(given.attr("units"), sample.size());
  sample.unit_count = given.attr("unit_count").cast<std::size_t>();
  sample.enclosed = flags(given.attr("enclosed"), sample.size());
  require(sample.bounds.size() > 1 && sample.bounds.back() == sample.size(),
          "bounds do not cover the positions");
  return sample;
}

const Row* read_other_ends(py::handle sample, const Sample& read) {
  return read.has_entry() ? data<Row>(sample.attr("other_end"), read.size()) : nullptr;
}

Observation read_observation(py::handle observation, const Sample& sample) {
  if (observation.is_none()) return {};
  return {data<double>(observation.attr("inverse"), sample.size()),
          observation.attr("from_sample").cast<bool>(),
          data<double>(observation.attr("hazard_before"), sample.size()),
          data<double>(observation.attr("hazard_ratio"), sample.size())};
}

void bind_sample(py::module_& m) {
  m.def("number_labels", &labels, py::kw_only(), "labels"_a, "threads"_a);
  m.def("merge_close_times", &timefix, py::kw_only(), "time"_a, "unit"_a, "threads"_a);
  m.def("sort_outcome", &outcome, py::kw_only(), "time"_a, "event"_a, "competing"_a, "entry"_a,
        "strata"_a, "stratum_count"_a, "threads"_a);
  m.def("sort_by_marker", &by_marker, py::kw_only(), "sample"_a, "marker"_a, "high_is_risk"_a,
        "within_strata"_a, "threads"_a);
  m.def("gather_weights", &gather_weights, py::kw_only(), "weights"_a, "order"_a, "scale"_a,
        "threads"_a);
  m.def("gather_codes", &gather_codes, py::kw_only(), "codes"_a, "order"_a, "threads"_a);
  m.def("find_other_ends", &other_ends, py::kw_only(), "sample"_a, "threads"_a);
  PYBIND11_NUMPY_DTYPE(Succession, earlier, later);
  m.def("find_enclosed", &enclosed, py::kw_only(), "sample"_a, "groups"_a, "group_count"_a);
  m.def("find_successions", &successions, py::kw_only(), "sample"_a);
  m.def("positions_after", &positions, py::kw_only(), "sample"_a, "time"_a, "at"_a, "before"_a);
  m.def("any_censored", &any_censored, py::kw_only(), "sample"_a);
  m.def("time_weights", &time_weights, py::kw_only(), "sample"_a, "weighting"_a, "threads"_a);
  m.def("curve", &curve, py::kw_only(), "sample"_a, "of"_a, "weight_scale"_a);
}

}  // namespace concordant
