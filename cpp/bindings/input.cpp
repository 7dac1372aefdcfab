// Passes over the caller's columns, before they make a sample.
#include "bindings/sample.hpp"
#include "sort/cuts.hpp"
#include "sort/inspection.hpp"
#include "sort/labels.hpp"
#include "timeline/timefix.hpp"

namespace concordant {
namespace {

// A subclass, such as a masked array, may mean something else by its values.
bool is_plain_column(py::handle object) {
  static const py::handle array_type = py::type::handle_of(py::array());
  if (!py::type::handle_of(object).is(array_type)) return false;
  const auto array = py::reinterpret_borrow<py::array>(object);
  const bool is_aligned = array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  return is_aligned && array.ndim() == 1 && static_cast<std::size_t>(array.size()) <= kMaxRows;
}

std::optional<Column> plain_column(py::handle object) {
  return is_plain_column(object) ? as_column(object) : std::nullopt;
}

bool needs_attention(const Column& values, Workers& workers) {
  return has_nan(values, workers) || may_have_overflowed(values, workers);
}

bool is_clean(py::handle object) {
  const auto values = plain_column(object);
  return values && !without_gil(1, [&](Workers& w) { return needs_attention(*values, w); });
}

std::unique_ptr<HeldSample> sample_if_clean(py::handle time, py::handle event, py::handle score,
                                            unsigned threads) {
  const auto times = plain_column(time), scores = plain_column(score);
  if (!times || !scores || !is_plain_column(event)) return {};
  if (times->kind() == NumberKind::kUnsigned) return {};
  const std::size_t rows = times->size();
  const auto codes = holds<bool>(event) ? std::nullopt : as_column(event);
  if (scores->size() != rows || py::len(event) != rows || !(codes || holds<bool>(event))) return {};

  const Flag* events = codes ? nullptr : flags(event, rows);
  Buffer<Flag> converted;
  const bool is_usable = without_gil(threads, [&](Workers& w) {
    if (codes) events = (converted = Buffer<Flag>(rows)).data();
    if (codes && !copy_as_flags(*codes, converted.data(), w)) return false;
    if (needs_attention(*times, w) || needs_attention(*scores, w)) return false;
    return !may_be_signed(*times, {events, rows});
  });
  if (!is_usable) return {};
  auto sample = std::make_unique<HeldSample>(OutcomeColumns{*times, {}, events}, nullptr, threads);
  sample->columns = py::make_tuple(time, event);
  sample->converted_event = std::move(converted);
  sample->curve = sample->covariates = sample->groups = py::none();
  return sample;
}

py::tuple labels(py::handle given, unsigned threads) {
  const Column values = column(given);
  const Output<Row> codes(values.size());
  const auto examples =
      without_gil(threads, [&](Workers& w) { return number_labels(values, codes.data, w); });
  return py::make_tuple(codes.array, copied(examples));
}

py::object timefix(py::handle time, double unit, unsigned threads) {
  const Column times = column(time);
  const Output<std::uint64_t> merged(times.size());
  without_gil(threads, [&](Workers& w) { merge_close_times(times, unit, merged.data, w); });
  return as_numbers(merged, times.kind());
}

// None unless both are plain columns of one kind.
py::object steps(py::handle ascending, py::handle points, bool or_equal) {
  const auto limits = plain_column(ascending), values = plain_column(points);
  if (!limits || !values || limits->kind() != values->kind()) return py::none();
  const Output<Row> counts(values->size());
  without_gil(1, [&](Workers&) { count_before(*limits, *values, or_equal, counts.data); });
  return counts.array;
}

}  // namespace

void bind_input(py::module_& m) {
  is_plain_column(py::none());  // Sets its static before any thread can race for that.
  m.def("count_before", &steps);
  m.def("is_clean", &is_clean);
  m.def("sample_if_clean", &sample_if_clean);
  m.def("number_labels", &labels, "labels"_a, "threads"_a);
  m.def("merge_close_times", &timefix, "time"_a, "unit"_a, "threads"_a);
}

}  // namespace concordant
