// The parts of a statistic that each of several machines computes.
#include "bindings/estimates.hpp"
#include "concordance/concordance.hpp"
#include "distributed/bands.hpp"
#include "distributed/blocks.hpp"
#include "sort/cuts.hpp"

namespace concordant {
namespace {

// WideSums travel as eight pairs of doubles.
constexpr std::size_t kSums = sizeof(WideSums) / sizeof(DoubleDouble);

py::array as_array(const std::vector<WideSums>& sums) {
  return py::array_t<double>(Shape{sums.size(), kSums, 2},
                             reinterpret_cast<const double*>(sums.data()));
}

std::span<const WideSums> as_sums(py::handle array) {
  const auto numbers = view<double>(array);
  return {reinterpret_cast<const WideSums*>(numbers.data()), numbers.size() / (2 * kSums)};
}

py::object ranges_of(py::handle cuts, py::handle values) {
  const Column ascending = column(cuts), given = column(values);
  require(ascending.kind() == given.kind(), "the cuts are of another kind");
  const Output<Row> ranges(given.size());
  without_gil(1, [&](Workers&) { find_ranges(ascending, given, ranges.data); });
  return ranges.array;
}

py::tuple pack(py::handle ranges, std::size_t count, const std::vector<py::array>& columns) {
  const auto of_rows = view<Row>(ranges);
  std::vector<RawColumn> raw;
  std::size_t bytes = 0;
  for (const py::array& each : columns) {
    const auto width = static_cast<std::size_t>(each.itemsize());
    require(py::len(each) == of_rows.size() && (each.flags() & py::array::c_style) &&
                (width == 1 || width == 4 || width == 8),
            "not a column");
    raw.push_back({static_cast<const std::byte*>(each.data()), width});
    bytes += width * of_rows.size();
  }
  const Output<std::uint8_t> packed(bytes);
  const auto starts = without_gil(1, [&](Workers&) {
    return pack_by_range(of_rows, count, raw, reinterpret_cast<std::byte*>(packed.data));
  });
  return py::make_tuple(packed.array, copied(starts));
}

std::uint64_t fingerprint_of(const py::list& arrays, py::handle by_row) {
  std::vector<Column> columns;
  for (const py::handle each : arrays) columns.push_back(column(each, py::len(arrays[0])));
  require(!columns.empty(), "there is no column");
  const Flag* flagged = flags(by_row, columns[0].size());
  return without_gil(1, [&](Workers&) { return fingerprint(columns, flagged); });
}

py::array bin_sums(py::handle edges, py::handle bins, py::handle scores) {
  const auto of_rows = view<Row>(bins);
  const Column lowest = column(edges), values = column(scores, of_rows.size());
  std::vector<BinSums> sums(lowest.size());
  without_gil(1, [&](Workers&) { sum_by_bin(lowest, of_rows, values, sums.data()); });
  return py::array_t<double>(Shape{sums.size(), 2}, &sums.at(0).rows);
}

py::object distinct(py::handle values, py::handle among, std::size_t most) {
  const Column given = column(values);
  const SomeRows rows{given, flags(among, given.size())};
  const auto found = without_gil(1, [&](Workers& w) { return distinct_keys({&rows, 1}, most, w); });
  if (!found) return py::none();
  const Output<std::uint64_t> bits(found->size());
  for (std::size_t k = 0; k < found->size(); ++k)
    bits.data[k] = number_bits((*found)[k], given.kind());
  return as_numbers(bits, given.kind());
}

py::tuple merge(const std::array<py::object, 2>& a, const std::array<py::object, 2>& b) {
  const auto tally = [](const std::array<py::object, 2>& given) {
    const auto distinct_keys = view<std::int64_t>(given[0]);
    return Tally{distinct_keys,
                 {data<std::int64_t>(given[1], distinct_keys.size()), distinct_keys.size()}};
  };
  const Tally one = tally(a), other = tally(b);
  const std::size_t most = one.keys.size() + other.keys.size();
  const Output<std::int64_t> merged(most), counts(most);
  const std::size_t size =
      without_gil(1, [&](Workers&) { return merge_tallies(one, other, merged.data, counts.data); });
  return py::make_tuple(merged.array[first(size)], counts.array[first(size)]);
}

py::tuple find_cells(const HeldSample& sample, py::handle cuts) {
  require(sample.time_kind() == column(cuts).kind(), "the cuts are of another kind");
  TimeCodes codes = TimeCodes::without_rows(column(cuts), sample.strata(),
                                            sample.has_entry() || sample.has_competing());
  sample.run([&](Workers& workers) { codes.find_cells(sample.columns_by_row(), workers); });
  const auto array = [](Buffer<Row>& cells) -> py::object {
    const auto* kept = new Buffer<Row>(std::move(cells));
    const py::capsule owner(kept, [](void* buffer) { delete static_cast<Buffer<Row>*>(buffer); });
    return py::array_t<Row>(kept->span().size(), kept->data(), owner);
  };
  return py::make_tuple(array(codes.exits), sample.has_entry() ? array(codes.entries) : py::none());
}

// `pooled` is cells by the fields of PooledRows. Without an exponent the rows have no weights.
std::unique_ptr<LifeTable> life_table(py::handle cuts, std::size_t strata, bool has_entry,
                                      bool has_competing, std::optional<int> weight_exponent,
                                      py::handle pooled) {
  TimeCodes codes = TimeCodes::without_rows(column(cuts), strata, has_entry || has_competing);
  const double* numbers = data<double>(pooled, codes.cells() * sizeof(PooledRows) / sizeof(double));
  const CohortOptions options{.strata = strata,
                              .has_entry = has_entry,
                              .has_competing = has_competing,
                              .has_sampling_weights = weight_exponent.has_value(),
                              .weight_exponent = weight_exponent.value_or(0)};
  return std::make_unique<LifeTable>(options, std::move(codes),
                                     reinterpret_cast<const PooledRows*>(numbers));
}

template <class Count, class Weight>
py::tuple sums_by_row(const HeldSample& sample, const Column& score) {
  const Output<Weight> comparable(sample.rows()), net(sample.rows());
  const PairTotals<Count> totals = sample.run([&](Workers& w) {
    return sum_pairs_by_row<Count>(sample, score, comparable.data, net.data, w);
  });
  return py::make_tuple(as_array({widened(StratumSums<Count>{totals, {}})}), comparable.array,
                        net.array);
}

py::tuple pair_sums(const HeldSample& sample, py::handle score) {
  require(sample.strata() == 1 && !sample.has_entry(), "not a plain sample");
  const auto sum =
      sample.has_weights() ? sums_by_row<double, double> : sums_by_row<std::int64_t, std::int32_t>;
  return sum(sample, column(score, sample.rows()));
}

py::tuple within_band(const LifeTable& table, const PairArguments& pairs, py::handle exits,
                      py::handle entries, py::handle score, py::handle weights,
                      py::handle comparable, py::handle net) {
  require(table.has_entry() != entries.is_none(), "not these rows' table");
  const PairOptions options = pair_options(pairs);
  const Column scores = column(score);
  const std::size_t rows = scores.size();
  std::vector<WideSums> sums(table.strata());
  const auto count = [&]<class Weight>(Weight) {
    const BandRows<Weight> band{
        data<Row>(exits, rows),      data<Row>(entries, rows),       scores,
        data<double>(weights, rows), data<Weight>(comparable, rows), data<Weight>(net, rows)};
    return without_gil(1, [&](Workers& w) {
      return count_within_band(TablePairs(table, options, w), band, sums.data(), w);
    });
  };
  const auto groups = counts_are_whole(table, options) ? count(std::int32_t{}) : count(double{});
  return py::make_tuple(as_array(sums), copied(groups));
}

py::array across_bands(const LifeTable& table, const PairArguments& pairs, py::handle groups,
                       py::handle in_band, py::handle below, py::handle tied,
                       py::handle has_one_time) {
  const PairOptions options = pair_options(pairs);
  const auto of_band = view<RowGroup>(groups);
  const std::size_t cells = table.view().codes->cells();
  const BandPlace place{data<double>(in_band, cells), data<double>(below, cells),
                        data<double>(tied, cells), flags(has_one_time, cells)};
  std::vector<WideSums> sums(table.strata());
  without_gil(1, [&](Workers& w) {
    count_across_bands(TablePairs(table, options, w), of_band, place, sums.data());
  });
  return as_array(sums);
}

py::array add_sums(const py::list& parts) {
  std::vector<WideSums> total(as_sums(parts[0]).size());
  for (const py::handle part : parts) {
    const auto sums = as_sums(part);
    require(sums.size() == total.size(), "array sizes differ");
    for (std::size_t s = 0; s < sums.size(); ++s) total[s] += sums[s];
  }
  return as_array(total);
}

py::tuple from_sums(const LifeTable& table, const PairArguments& pairs, py::handle sums,
                    bool high_is_risk) {
  const PairOptions options = pair_options(pairs);
  const auto by_stratum = as_sums(sums);
  require(by_stratum.size() == table.strata(), "array sizes differ");
  const Records<ConcordanceEstimate<double>> overall({}), strata({table.strata()});
  without_gil(1, [&](Workers& workers) {
    finish_concordance(table, options, by_stratum, high_is_risk,
                       {overall.data, 1, true, strata.data}, workers);
  });
  return py::make_tuple(overall.array, strata.array);
}

// Strata by FiveCounts by the two parts of each.
py::object whole_counts(py::handle sums, bool high_is_risk) {
  std::vector<FiveCounts> counts;
  for (WideSums each : as_sums(sums)) {
    if (!high_is_risk) each.totals.net = -each.totals.net;
    counts.push_back(five_counts(each.totals, true));
  }
  return py::array_t<double>(Shape{counts.size(), 5, 2}, &counts.at(0)[0].high);
}

}  // namespace

void bind_distributed(py::module_& m) {
  PYBIND11_NUMPY_DTYPE(PooledRows, weight, squared_weight, rows, rows_with_weight);
  PYBIND11_NUMPY_DTYPE(RowGroup, exit, entry, rows, weight_by_comparable, weight_by_net);
  m.def("find_ranges", &ranges_of);
  m.def("pack", &pack);
  m.def("fingerprint", &fingerprint_of);
  m.def("sum_by_bin", &bin_sums);
  m.def("distinct", &distinct);
  m.def("merge_tallies", &merge);
  m.def("find_cells", &find_cells);
  py::class_<LifeTable>(m, "LifeTable").def(py::init(&life_table));
  m.def("pair_sums", &pair_sums);
  m.def("count_within_band", &within_band);
  m.def("count_across_bands", &across_bands);
  m.def("add_sums", &add_sums);
  m.def("whole_counts", &whole_counts);
  m.def("count_cells", &TimeCodes::count_cells);
  m.def("concordance_from_sums", &from_sums);
}

}  // namespace concordant
