#include <cstring>

#include "bindings/arrays.hpp"
#include "detail/by_group.hpp"
#include "detail/by_period.hpp"
#include "detail/screen.hpp"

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

  // A function to call without the GIL.
  auto places_of(py::handle order) const {
    const Row* positions = data<Row>(order.attr("positions"), sample.size());
    const std::span marks(data<Mark>(order.attr("marks"), sample.size()), sample.size());
    return [=](Workers& w) { return find_places(positions, marks, w); };
  }

  py::object of_sample;
  Sample sample;
  PairRule rule;
};

py::object period_sums(py::handle rule, py::handle order, py::handle time, py::handle edges,
                       unsigned threads) {
  const RuledSample given(rule);
  const Row* other_end = read_other_ends(given.of_sample, given.sample);
  const Column times = column(time, given.sample.size()), ends = column(edges);
  require(ends.size() > 1, "a period needs two edges");
  const auto places = given.places_of(order);
  const Output<PeriodSums> sums(ends.size() - 1);
  without_gil(threads, [&](Workers& w) {
    const Buffer<Key> keys(ends.size());
    ends.load(0, ends.size(), keys.data());
    std::fill_n(sums.data, ends.size() - 1, PeriodSums{});
    add_period_sums(given.sample, other_end, given.rule, places(w).data(), {times, keys.span()},
                    sums.data, w);
  });
  return sums.array;
}

py::object group_cells(py::handle rule, py::handle order, py::handle groups, std::size_t count,
                       bool with_matrix, unsigned threads) {
  const RuledSample given(rule);
  const std::size_t size = given.sample.size();
  const Row* codes = data<Row>(groups, size);
  require(std::all_of(codes, codes + size, [=](Row code) { return code < count; }),
          "no such group");
  const auto places = given.places_of(order);
  const Output<GroupCell> diagonal(count), matrix(Shape{count, count}, with_matrix);
  const Output<double> comparable(size), net(size);
  without_gil(threads, [&](Workers& w) {
    fill_group_cells(given.sample, given.rule, places(w).data(), {codes, count},
                     {diagonal.data, matrix.data, {comparable.data, net.data}}, w);
  });
  return fields("diagonal"_a = diagonal.array, "matrix"_a = matrix.array,
                "comparable"_a = comparable.array, "net"_a = net.array);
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
  PYBIND11_NUMPY_DTYPE(PeriodSums, comparable, net, net_squared, net_by_comparable,
                       comparable_squared, events, weight, squared_weight);
  PYBIND11_NUMPY_DTYPE(GroupCell, comparable, net, variance, shares, squared_shares, of_difference,
                       weight, squared_weight);
  PYBIND11_NUMPY_DTYPE(ColumnScore, comparable, net, variance, shares, squared_shares, missing,
                       weight, squared_weight);
  m.def("period_sums", &period_sums, py::kw_only(), "rule"_a, "order"_a, "time"_a, "edges"_a,
        "threads"_a);
  m.def("group_cells", &group_cells, py::kw_only(), "rule"_a, "order"_a, "groups"_a, "count"_a,
        "with_matrix"_a, "threads"_a);
  m.def("screen", &screen, py::kw_only(), "rule"_a, "matrix"_a, "kept"_a, "high_is_risk"_a,
        "with_variance"_a, "threads"_a);
}

}  // namespace concordant
