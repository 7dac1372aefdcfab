// The only file that knows Python. Arrays arrive checked and converted; only their sizes are
// checked again here, because a mistake in those would corrupt memory.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <stdexcept>

#include "base/cpu.hpp"
#include "cox/fit.hpp"
#include "cpe/cpe.hpp"
#include "cpe/smoothed_sums.hpp"
#include "curves/auc.hpp"
#include "curves/group_survival.hpp"
#include "curves/risk_sets.hpp"
#include "pairs/harrell.hpp"
#include "pairs/strata.hpp"
#include "sort/partition.hpp"
#include "sort/sort.hpp"

namespace py = pybind11;

namespace concordant {
namespace {

// Taking plain py::array and checking here means that nothing is ever cast silently.
template <class T>
bool holds(const py::array& array) {
  return py::isinstance<py::array_t<T, py::array::c_style>>(array);
}

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

template <class T>
std::span<const T> view(const py::array& array) {
  if (!holds<T>(array)) throw py::type_error("the core needs a contiguous array of another type");
  require(array.ndim() > 0 && static_cast<std::size_t>(array.shape(0)) <= kMaxRows,
          "too many rows");
  return {static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size())};
}

template <class T>
std::span<const T> view(const py::array& array, std::size_t size) {
  const auto values = view<T>(array);
  require(values.size() == size, "array sizes differ");
  return values;
}

std::span<const Flag> flags(const py::array& array, std::size_t size) {
  return {reinterpret_cast<const Flag*>(view<bool>(array, size).data()), size};
}

std::span<const Row> indices(const py::array& array, std::size_t limit) {
  const auto rows = view<Row>(array);
  Row largest = 0;
  for (const Row row : rows) largest = std::max(largest, row);
  require(rows.empty() || largest < limit, "an index is out of range");
  return rows;
}

std::span<const Row> boundaries(const py::array& array, std::size_t rows) {
  const auto bounds = view<Row>(array);
  require(!bounds.empty() && bounds.front() == 0 && bounds.back() == rows &&
              std::is_sorted(bounds.begin(), bounds.end()),
          "bounds do not cover the rows");
  return bounds;
}

Column column(const py::array& array) {
  if (holds<float>(array)) return view<float>(array);
  if (holds<std::int32_t>(array)) return view<std::int32_t>(array);
  if (holds<std::int64_t>(array)) return view<std::int64_t>(array);
  if (holds<Key>(array)) return view<Key>(array);
  return view<double>(array);
}

// A new NumPy array whose elements can be written without the GIL.
template <class T>
struct Output {
  explicit Output(std::size_t size)
      : array(static_cast<py::ssize_t>(size)), data(array.mutable_data()) {}
  T* or_null() const { return array.size() > 0 ? data : nullptr; }

  py::array_t<T> array;
  T* data;
};

// Structs made of one scalar type, as the lines of a matrix.
template <class T, class Struct>
py::array_t<T> as_matrix(std::span<const Struct> structs) {
  const std::size_t shape[] = {structs.size(), sizeof(Struct) / (sizeof(T))};
  return py::array_t<T>(shape, reinterpret_cast<const T*>(structs.data()));
}

template <class Kernel>
auto without_gil(unsigned threads, const Kernel& kernel) {
  Workers workers(threads, [] {
    py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  try {
    py::gil_scoped_release released;
    return kernel(workers);
  } catch (const std::bad_alloc&) {
    py::set_error(PyExc_MemoryError, "not enough memory for concordant's working arrays");
    throw py::error_already_set();
  }
}

py::tuple to_python(const Moments& moments) {
  const auto whole = [](WideSum sum) {
    return (py::int_(sum.high) << py::int_(32)) + py::int_(sum.low);
  };
  return py::make_tuple(whole(moments.net_squared), whole(moments.net_by_comparable),
                        whole(moments.comparable_squared));
}

void bind_sorting(py::module_& m) {
  m.def("sort_rows", [](py::array keys, py::array event, unsigned threads) {
    const Column values = column(keys);
    const auto events = flags(event, values.size());
    Output<Row> order(values.size());
    Output<Mark> marks(values.size());
    without_gil(threads, [&](Workers& w) { sort_rows(values, events, order.data, marks.data, w); });
    return py::make_tuple(order.array, marks.array);
  });

  m.def("group_by_stratum", [](py::array order, py::array marks, py::array strata, unsigned count) {
    const auto codes = indices(strata, count);
    const auto rows = indices(order, codes.size());
    const auto by_time = view<Mark>(marks, rows.size());
    Output<Row> new_order(rows.size());
    Output<Mark> new_marks(rows.size());
    Output<Row> bounds(count + std::size_t{1});
    without_gil(1, [&](Workers&) {
      group_by_stratum(rows, by_time.data(), codes.data(), {bounds.data, count + std::size_t{1}},
                       new_order.data, new_marks.data);
    });
    return py::make_tuple(new_order.array, new_marks.array, bounds.array);
  });
}

template <class Weights>
py::tuple stratum_sums(const Timeline& timeline, const Column& score, Weights weights, bool by_row,
                       unsigned threads) {
  using Weight = typename Weights::Weight;
  using Totals = PairTotals<typename Weights::Total>;
  Output<Weight> comparable(by_row ? timeline.order.size() : 0);
  Output<Weight> net(by_row ? timeline.order.size() : 0);
  const RowSums<Weight> row_sums{comparable.or_null(), net.or_null()};
  std::vector<Totals> totals(timeline.strata());
  without_gil(threads, [&](Workers& w) {
    count_pairs_by_stratum(timeline, score, weights, row_sums, totals.data(), w);
  });
  return py::make_tuple(as_matrix<typename Weights::Product, Totals>(totals), comparable.array,
                        net.array);
}

void bind_pairs(py::module_& m) {
  m.def("harrell",
        [](py::array time, py::array event, py::array score, bool with_moments, unsigned threads) {
          const Column times = column(time);
          const Column scores = column(score);
          const auto events = flags(event, times.size());
          require(scores.size() == times.size(), "array sizes differ");
          const auto [t, moments] = without_gil(
              threads, [&](Workers& w) { return harrell(times, events, scores, with_moments, w); });
          return py::make_tuple(
              py::make_tuple(t.comparable, t.net, t.tied_risk, t.tied_events, t.tied_both),
              to_python(moments));
        });

  m.def("count_pairs", [](py::array score, py::array order, py::array marks, py::array bounds,
                          std::optional<std::pair<py::array, py::array>> weights, bool by_row,
                          unsigned threads) {
    const Column scores = column(score);
    const auto rows = indices(order, scores.size());
    const Timeline timeline{rows, view<Mark>(marks, rows.size()), boundaries(bounds, rows.size())};
    if (!weights) return stratum_sums(timeline, scores, UnitWeights{}, by_row, threads);
    const RealWeights real{view<double>(weights->first, rows.size()).data(),
                           view<double>(weights->second, rows.size()).data()};
    return stratum_sums(timeline, scores, real, by_row, threads);
  });

  m.def("row_moments", [](py::array comparable, py::array net, unsigned threads) {
    const auto pairs = view<std::int32_t>(comparable);
    const auto nets = view<std::int32_t>(net, pairs.size());
    return to_python(
        without_gil(threads, [&](Workers& w) { return row_moments(pairs, nets.data(), w); }));
  });
}

void bind_cpe(py::module_& m) {
  m.def("cpe_run", [](py::array scores, unsigned threads) {
    const auto values = view<double>(scores);
    const Run run = without_gil(threads, [&](Workers& w) { return summarise_scores(values, w); });
    return as_matrix<double, Run>({&run, 1});
  });

  m.def("cpe_join", [](py::array runs) {
    constexpr std::size_t kWidth = sizeof(Run) / (sizeof(double));
    const auto values = view<double>(runs);
    require(values.size() % kWidth == 0, "array sizes differ");
    const Run run = join({reinterpret_cast<const Run*>(values.data()), values.size() / kWidth});
    return py::make_tuple(run.untied_sum, run.untied_pairs);
  });

  m.def("cpe_smoothed_sums",
        [](py::array values, py::array counts, double bandwidth, bool pairwise, unsigned threads) {
          const auto scores = view<double>(values);
          const Levels levels{scores, view<double>(counts, scores.size()).data()};
          require(std::adjacent_find(
                      scores.begin(), scores.end(),
                      [](double a, double b) { return !(a < b && b - a < 1e300); }) == scores.end(),
                  "values do not ascend");
          Output<double> sums(3 * scores.size());
          without_gil(threads, [&](Workers& w) {
            (pairwise ? smoothed_sums_pairwise : smoothed_sums)(
                levels, bandwidth, reinterpret_cast<SmoothedSums*>(sums.data), w);
          });
          return sums.array;
        });

  m.def("cpe_pairwise", [](py::array scores, unsigned threads) {
    const auto values = view<double>(scores);
    const auto sum = without_gil(threads, [&](Workers& w) { return sum_pairwise(values, w); });
    return py::make_tuple(sum.untied.value(), sum.untied_pairs);
  });
}

void bind_cox(py::module_& m) {
  m.def("fit_cox", [](py::array covariates, py::array marks, bool efron) {
    const auto rows = view<Mark>(marks);
    require(covariates.ndim() == 2 && covariates.size() > 0, "covariates are not a matrix");
    const auto columns = static_cast<std::size_t>(covariates.shape(1));
    const CoxData data{view<double>(covariates, rows.size() * columns).data(), columns, rows,
                       efron};
    const CoxFit fit = without_gil(1, [&](Workers& w) { return fit_cox(data, w); });
    const char* outcomes[] = {"converged", "constant", "collinear", "no maximum"};
    return py::make_tuple(outcomes[static_cast<int>(fit.outcome)], fit.faulty_columns,
                          fit.coefficients, fit.covariance, fit.log_likelihood);
  });
}

void bind_curves(py::module_& m) {
  m.def("risk_sets", [](py::array marks, py::array bounds, std::optional<py::array> weights) {
    const auto rows = view<Mark>(marks);
    const auto strata = boundaries(bounds, rows.size());
    for (const Row first : strata) {
      require(first == rows.size() || rows[first] & kNewValue, "a stratum starts within a time");
    }
    const double* sizes = weights ? view<double>(*weights, rows.size()).data() : nullptr;
    const std::size_t times = count_distinct(rows);
    Output<Row> first(times);
    Output<double> events(times), censored(times), survivors(times), s(times), g(times);
    const RiskSets out{first.data, events.data, censored.data, survivors.data, s.data, g.data};
    without_gil(1, [&](Workers&) { fill_risk_sets(rows, strata, sizes, out); });
    return py::make_tuple(first.array, events.array, censored.array, survivors.array, s.array,
                          g.array);
  });
}

void bind_roc(py::module_& m) {
  m.def("ipcw_auc", [](py::array marks, py::array weights, py::array exit_weights,
                       bool censoring_estimated, py::array positions, py::array marker_marks,
                       const std::vector<std::pair<std::size_t, double>>& at, bool with_variance,
                       bool with_influence, unsigned threads) {
    const auto rows = view<Mark>(marks);
    const std::size_t n = rows.size();
    const AucOutcome outcome{rows, view<double>(weights, n).data(),
                             view<double>(exit_weights, n).data(), censoring_estimated};
    require(indices(positions, n).size() == n, "array sizes differ");
    const MarkerOrder order{view<Row>(positions).data(), view<Mark>(marker_marks, n).data()};
    std::vector<Horizon> horizons;
    for (const auto& [ended, factor] : at) horizons.push_back({std::min(ended, n), factor});
    Output<double> estimates(at.size()), variances(with_variance ? at.size() : 0);
    Output<double> influence(with_variance && with_influence ? at.size() * n : 0);
    const AucOutput out{estimates.data, variances.or_null(), influence.or_null()};
    without_gil(threads, [&](Workers& w) { ipcw_auc(outcome, order, horizons, out, w); });
    return py::make_tuple(estimates.array, variances.array, influence.array);
  });

  m.def("group_survival", [](py::array ranks, py::array event, py::array lows, py::array highs,
                             py::array sizes, unsigned threads) {
    const auto marker_rank = view<Row>(ranks);
    const EndedRows rows{marker_rank, view<bool>(event, marker_rank.size()).data()};
    const std::size_t count = view<Row>(lows).size();
    const RankRanges groups{view<Row>(lows), view<Row>(highs, count).data(),
                            view<double>(sizes, count).data()};
    Output<double> survival(count);
    without_gil(threads, [&](Workers& w) { group_survival(rows, groups, survival.data, w); });
    return survival.array;
  });
}

void bind(py::module_& m) {
  m.attr("MAX_ROWS") = kMaxRows;
  m.attr("EVENT") = kEvent;
  m.attr("NEW_VALUE") = kNewValue;
  m.def("uses_avx2", &uses_avx2);
  m.def("force_portable", [](bool force) { portable_only = force; });
  m.def("swap_max_buckets", [](std::size_t count) {
    require(std::has_single_bit(count) && count >= 2 && count <= 65536, "not a bucket count");
    return max_buckets.exchange(count);
  });
  bind_sorting(m);
  bind_pairs(m);
  bind_cpe(m);
  bind_cox(m);
  bind_curves(m);
  bind_roc(m);
}

}  // namespace
}  // namespace concordant

PYBIND11_MODULE(_core, m, py::mod_gil_not_used()) { concordant::bind(m); }
