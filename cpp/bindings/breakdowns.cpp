// C by period, by group, and for each column of a matrix.
#include <cstring>

#include "bindings/estimates.hpp"
#include "concordance/groups.hpp"
#include "concordance/periods.hpp"
#include "concordance/screen.hpp"

namespace concordant {
namespace {

py::tuple event_times(const HeldSample& sample, py::handle tau) {
  const PairOptions options{.tau = limit_of(tau)};
  const Output<std::uint64_t> found(sample.rows() + 1);
  const Output<double> copies(sample.rows() + 1, sample.has_counts());
  const std::size_t count = sample.run([&](Workers& workers) {
    const Pairs pairs(sample, options, workers);
    return list_event_times(pairs.sample, pairs.rule.last, found.data, copies.data);
  });
  return py::make_tuple(as_numbers(found, sample.time_kind())[first(count)],
                        copies.data ? py::object(copies.array[first(count)]) : py::none());
}

py::tuple periods(const HeldSample& sample, const PairArguments& pairs, py::handle score,
                  bool high_is_risk, py::handle edges, Request request) {
  const PairOptions options = pair_options(pairs);
  const Column scores = column(score, sample.rows());
  const std::vector<Key> ends = keys(edges);
  require(ends.size() > 1, "a period needs two edges");
  return run_statistic<PeriodEstimate>(
      sample, request, ends.size() - 1, [&](const auto& out, Workers& workers) {
        estimate_periods(sample, options, scores, high_is_risk, ends, out, workers);
      });
}

std::unique_ptr<RankedGroups> rank_groups(const HeldSample& sample, py::handle groups,
                                          std::size_t count, py::handle score, bool high_is_risk) {
  const std::size_t rows = sample.rows();
  const Row* codes = data<Row>(groups, rows);
  require(rows > 0 && *std::max_element(codes, codes + rows) < count, "no such group");
  const Column scores = column(score, rows);
  return sample.run([&](Workers& workers) {
    return std::make_unique<RankedGroups>(sample.sorted(workers), codes, count, scores,
                                          high_is_risk, workers);
  });
}

py::tuple groups(const HeldSample& sample, const PairArguments& pairs, const RankedGroups& ranked,
                 bool with_matrix, Request request) {
  require(ranked.ranks.span().size() == sample.positions(), "array sizes differ");
  const PairOptions options = pair_options(pairs);
  const Request of_cells{std::get<0>(request), std::get<1>(request), false, false, false};
  const std::size_t estimates = with_matrix ? ranked.count * ranked.count : 0;
  const EstimateArrays<GroupEstimate> matrix(sample, of_cells, estimates);
  const EstimateArrays<Estimate> gaps(sample, of_cells, estimates);
  const py::tuple pooled =
      run_statistic<GroupEstimate>(sample, request, 2, [&](const auto& out, Workers& w) {
        GroupEstimates all{out, {nullptr}, {nullptr}};
        if (with_matrix) all = {out, matrix.output(), gaps.output()};
        estimate_groups(sample, options, ranked, all, w);
      });
  return py::make_tuple(pooled, matrix.to_python(), gaps.to_python());
}

// `rows` has the matrix's row for each of the sample's, or is null if they are the same.
template <class T>
ScoreMatrix read_matrix(const py::array& matrix, const std::int64_t* rows,
                        std::size_t size_of_all) {
  const auto load = [=, first = static_cast<const char*>(matrix.data()), down = matrix.strides(0),
                     across = matrix.strides(1)](Range columns, std::span<const Row> some,
                                                 Key* keys) {
    const std::size_t count = some.empty() ? size_of_all : some.size();
    for_each_batch({0, count}, [&](std::size_t begin, std::size_t size) {
      for (std::size_t c = columns.begin; c < columns.end; ++c) {
        const char* column = first + static_cast<py::ssize_t>(c) * across;
        Key* to = keys + (c - columns.begin) * count;
        for (std::size_t r = begin; r < begin + size; ++r) {
          T value;
          const auto row = static_cast<py::ssize_t>(some.empty() ? r : some[r]);
          std::memcpy(&value, column + (rows ? rows[row] : row) * down, sizeof value);
          const auto number = static_cast<double>(value);
          to[r] = number == number ? to_key(number) : kMissingKey;
        }
      }
    });
  };
  return {static_cast<std::size_t>(matrix.shape(1)), load};
}

// Doubles hold every value of the types read here, but for 64-bit integers past 2**53.
py::tuple screen(const HeldSample& sample, const PairArguments& pairs, const py::array& matrix,
                 py::handle kept, bool high_is_risk, Request request, bool can_shuffle,
                 unsigned threads) {
  const PairOptions options = pair_options(pairs);
  const std::size_t count = sample.rows();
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
  const EstimateArrays<ColumnEstimate> arrays(sample, request, read->columns);
  without_gil(threads, [&](Workers& workers) {
    estimate_screen(sample, options, *read, high_is_risk, can_shuffle, arrays.output(), workers);
  });
  return arrays.to_python();
}

}  // namespace

void bind_breakdowns(py::module_& m) {
  declare_record<PeriodEstimate>(
      {CONCORDANT_FIELD(PeriodEstimate, pairs), CONCORDANT_FIELD(PeriodEstimate, n_events)});
  declare_record<GroupEstimate>({CONCORDANT_FIELD(GroupEstimate, pairs)});
  declare_record<ColumnEstimate>(
      {CONCORDANT_FIELD(ColumnEstimate, pvalue), CONCORDANT_FIELD(ColumnEstimate, missing)});
  py::class_<RankedGroups>(m, "RankedGroups")
      .def(py::init(&rank_groups), "sample"_a, "groups"_a, "count"_a, "score"_a, "high_is_risk"_a);
  m.def("event_times", &event_times);
  m.def("periods", &periods);
  m.def("groups", &groups);
  m.def("screen", &screen, "sample"_a, "pairs"_a, "matrix"_a, "kept"_a, "high_is_risk"_a,
        "request"_a, "can_shuffle"_a, "threads"_a);
}

}  // namespace concordant
