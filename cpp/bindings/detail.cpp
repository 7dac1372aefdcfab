#include <cstring>

#include "bindings/arrays.hpp"
#include "detail/by_group.hpp"
#include "detail/by_period.hpp"
#include "detail/screen.hpp"
#include "pairs/pair_weights.hpp"

namespace concordant {
namespace {

// Reads the Python class `PairRule`.
struct RuledSample {
  explicit RuledSample(py::handle given)
      : of_sample(given.attr("study").attr("sample")),
        sample(read_sample(of_sample)),
        rule{sample.bounds.data(),
             positions_in_strata(given.attr("last"), sample),
             data<double>(given.attr("time_weights"), sample.size()),
             read_observation(given.attr("uno"), sample),
             of_sample.attr("has_competing").cast<bool>(),
             data<double>(given.attr("event_weights"), sample.size())} {}

  py::object of_sample;
  Sample sample;
  PairRule rule;
};

py::object places(py::handle given, py::handle score, bool high_is_risk, unsigned threads) {
  const Sample sample = read_sample(given);
  const Column scores = column(score, sample.rows);
  const Output<Place> found(sample.size());
  without_gil(threads,
              [&](Workers& w) { find_places(sample, scores, high_is_risk, found.data, w); });
  return found.array;
}

py::object event_times(py::handle rule) {
  const RuledSample given(rule);
  const py::object sorted_time = given.of_sample.attr("sorted_time");
  const std::uint64_t* time = bits(sorted_time, given.sample.size());
  const Output<std::uint64_t> found(given.sample.size() + 1);
  const std::size_t count = without_gil(1, [&](Workers&) {
    return list_event_times(given.sample, given.rule.last, time, found.data);
  });
  const py::slice used(0, static_cast<py::ssize_t>(count), 1);
  return as_numbers(found, column(sorted_time).kind())[used];
}

double pair_weight(py::handle rule) {
  const RuledSample given(rule);
  return without_gil(1, [&](Workers&) { return typical_pair_weight(given.sample, given.rule); });
}

py::object period_table(py::handle rule, py::handle places, py::handle time, py::handle edges,
                        unsigned threads) {
  const RuledSample given(rule);
  const Row* other_end = read_other_ends(given.of_sample, given.sample);
  const Column times = column(time, given.sample.size()), ends = column(edges);
  require(ends.size() > 1, "a period needs two edges");
  const Place* by_position = data<Place>(places, given.sample.size());
  const std::size_t count = ends.size() - 1;
  const Output<double> estimate(count), std_error(count), pairs(count), effective(count),
      rows(count);
  const Output<std::int64_t> events(count);
  without_gil(threads, [&](Workers& w) {
    const Buffer<Key> keys(ends.size());
    for_each_chunk(ends.size(), w, [&](Range chunk) {
      ends.load(chunk.begin, chunk.size(), keys.data() + chunk.begin);
    });
    fill_period_table(
        given.sample, other_end, given.rule, by_position, {given.sample, times, keys.span()},
        {estimate.data, std_error.data, pairs.data, events.data, effective.data, rows.data}, w);
  });
  return fields("estimate"_a = estimate.array, "std_error"_a = std_error.array,
                "pairs"_a = pairs.array, "events"_a = events.array,
                "effective_events"_a = effective.array, "effective_rows"_a = rows.array);
}

py::object group_cells(py::handle rule, py::handle places, py::handle groups, std::size_t count,
                       py::handle enclosed, bool with_matrix, bool by_row, unsigned threads) {
  const RuledSample given(rule);
  const std::size_t size = given.sample.size();
  const Row* codes = data<Row>(groups, size);
  require(size > 0 && *std::max_element(codes, codes + size) < count, "no such group");
  const Place* by_position = data<Place>(places, size);
  const Groups members{codes, count, flags(enclosed, size)};
  const Output<GroupCell> pooled(2), matrix(Shape{count, count}, with_matrix);
  const Output<double> influence(Shape{2, given.sample.rows}, by_row);
  without_gil(threads, [&](Workers& w) {
    fill_group_cells(given.sample, given.rule, by_position, members,
                     {pooled.data, influence.data, matrix.data}, w);
  });
  return fields("pooled"_a = pooled.array, "by_row"_a = influence.array, "matrix"_a = matrix.array);
}

// `rows` has the matrix's row for each of the sample's, or is null if they are the same.
template <class T>
ScoreMatrix read_matrix(const py::array& matrix, const std::int64_t* rows, std::size_t count) {
  const auto load = [=, first = static_cast<const char*>(matrix.data()), down = matrix.strides(0),
                     across = matrix.strides(1)](Range columns, Key* keys) {
    for_each_batch({0, count}, [&](std::size_t begin, std::size_t size) {
      for (std::size_t c = columns.begin; c < columns.end; ++c) {
        const char* column = first + static_cast<py::ssize_t>(c) * across;
        Key* to = keys + (c - columns.begin) * count;
        for (std::size_t r = begin; r < begin + size; ++r) {
          T value;
          std::memcpy(&value, column + (rows ? rows[r] : static_cast<py::ssize_t>(r)) * down,
                      sizeof value);
          const auto number = static_cast<double>(value);
          to[r] = number == number ? to_key(number) : kMissingKey;
        }
      }
    });
  };
  return {static_cast<std::size_t>(matrix.shape(1)), load};
}

// Doubles hold every value of the types read here, but for 64-bit integers past 2**53.
py::object screen(py::handle rule, const py::array& matrix, py::handle kept, bool high_is_risk,
                  bool with_variance, unsigned threads) {
  const RuledSample given(rule);
  const std::size_t count = given.sample.rows;
  const std::int64_t* rows = data<std::int64_t>(kept, count);
  require(matrix.ndim() == 2, "not a matrix");
  const auto is_row = [&](std::int64_t row) { return 0 <= row && row < matrix.shape(0); };
  require(rows ? std::all_of(rows, rows + count, is_row)
               : static_cast<std::size_t>(matrix.shape(0)) == count,
          "array sizes differ");
  std::optional<ScoreMatrix> read;
  const auto is_of = [&]<class T>(T) {
    if (py::isinstance<py::array_t<T>>(matrix)) read = read_matrix<T>(matrix, rows, count);
    return read.has_value();
  };
  require(is_of(double{}) || is_of(float{}) || is_of(std::int64_t{}) || is_of(std::int32_t{}) ||
              is_of(std::int8_t{}) || is_of(std::uint8_t{}),
          "the core needs a matrix of another type");
  const Output<ColumnScore> scores(read->columns);
  without_gil(threads, [&](Workers& w) {
    screen_columns(given.sample, given.rule, *read, high_is_risk, with_variance, scores.data, w);
  });
  return scores.array;
}

}  // namespace

void bind_detail(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(Place, own, first, last);
  PYBIND11_NUMPY_DTYPE(GroupCell, comparable, net, variance, shares, squared_shares, of_difference,
                       weight, squared_weight);
  PYBIND11_NUMPY_DTYPE(ColumnScore, comparable, net, variance, shares, squared_shares, missing,
                       weight, squared_weight, tied_risk, typical_pair_weight, shuffled_variance,
                       shuffled_third_moment);
  m.def("find_places", &places, py::kw_only(), "sample"_a, "score"_a, "high_is_risk"_a,
        "threads"_a);
  m.def("typical_pair_weight", &pair_weight, py::kw_only(), "rule"_a);
  m.def("event_times", &event_times, py::kw_only(), "rule"_a);
  m.def("period_table", &period_table, py::kw_only(), "rule"_a, "places"_a, "time"_a, "edges"_a,
        "threads"_a);
  m.def("group_cells", &group_cells, py::kw_only(), "rule"_a, "places"_a, "groups"_a, "count"_a,
        "enclosed"_a, "with_matrix"_a, "by_row"_a, "threads"_a);
  m.def("screen", &screen, py::kw_only(), "rule"_a, "matrix"_a, "kept"_a, "high_is_risk"_a,
        "with_variance"_a, "threads"_a);
}

}  // namespace concordant
