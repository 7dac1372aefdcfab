// The parts of a concordance that are summed across machines.
#include "bindings/fits.hpp"
#include "pairs/harrell.hpp"
#include "statistics/concordance.hpp"

namespace concordant {
namespace {

py::object whole(WideSum sum) { return (py::int_(sum.high) << py::int_(32)) + py::int_(sum.low); }

// Of a Python float, or an integer of any size.
DoubleDouble exactly(const py::object& number) {
  const py::float_ rounded(number);
  if (!py::isinstance<py::int_>(number)) return {rounded};
  return {rounded, py::float_(number - py::int_(rounded))};
}

template <class Count>
py::tuple sums_by_row(const HeldSample& sample, const Column& score) {
  const Output<Count> comparable(sample.rows()), net(sample.rows());
  const PairTotals<Count> totals = sample.run(
      [&](Workers& w) { return sum_pairs_by_row(sample, score, comparable.data, net.data, w); });
  return py::make_tuple(py::make_tuple(totals.comparable, totals.net, totals.tied_risk,
                                       totals.tied_events, totals.tied_both),
                        comparable.array, net.array);
}

py::tuple pair_sums(const HeldSample& sample, py::handle score) {
  require(sample.strata() == 1 && !sample.has_entry(), "not a plain sample");
  const auto sum = sample.has_weights() ? sums_by_row<double> : sums_by_row<std::int64_t>;
  return sum(sample, column(score, sample.rows()));
}

py::tuple moments(py::handle comparable, py::handle net) {
  const auto of_rows = view<std::int32_t>(comparable);
  const auto* net_of_rows = data<std::int32_t>(net, of_rows.size());
  const WholeMoments sums =
      without_gil(1, [&](Workers& w) { return row_moments(of_rows, net_of_rows, w); });
  return py::make_tuple(whole(sums.net_squared), whole(sums.net_by_comparable),
                        whole(sums.comparable_squared));
}

// `events` are their number, those up to tau, and the latter's weight and squared weight.
py::object from_sums(const std::array<py::object, 5>& totals,
                     const std::array<py::object, 3>& moments, std::array<double, 4> events,
                     int weight_exponent) {
  const DoubleDouble comparable = exactly(totals[0]), net = exactly(totals[1]);
  const Moments<DoubleDouble> exact{exactly(moments[0]), exactly(moments[1]), exactly(moments[2])};
  const Records<ConcordanceCell<double>> found({});
  *found.data = count_by_kind({comparable.high, net.high, exactly(totals[2]).high,
                               exactly(totals[3]).high, exactly(totals[4]).high},
                              weight_exponent);
  found.data->cell =
      cell_from_sums(net, comparable, &exact, {events[0], events[1], events[2], events[3]});
  found.data->n_events = static_cast<std::int64_t>(events[0]);
  found.data->n_events_to_tau = static_cast<std::int64_t>(events[1]);
  return found.array;
}

}  // namespace

void bind_distributed(py::module_& m) {
  m.def("pair_sums", &pair_sums, "sample"_a, "score"_a);
  m.def("row_moments", &moments, "comparable"_a, "net"_a);
  m.def("concordance_from_sums", &from_sums, "totals"_a, "moments"_a, "events"_a,
        "weight_exponent"_a);
}

}  // namespace concordant
