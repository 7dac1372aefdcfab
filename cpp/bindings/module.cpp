// The compiled module, and the switches that its tests and benchmarks use.
#include "base/cpu.hpp"
#include "bindings/arrays.hpp"
#include "routes.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

void bind_switches_for_tests(py::module_& m) {
  m.def("uses_avx2", &uses_avx2);
  m.def("force_portable", [](bool force) { portable_only = force; }, "force"_a);
  py::enum_<Route>(m, "Route")
      .value("GENERAL", Route::kGeneral)
      .value("BARE_COLUMNS", Route::kBareColumns)
      .value("EVENT_TIME_TABLE", Route::kEventTimeTable)
      .value("LIFE_TABLE", Route::kLifeTable)
      .value("COUNTING_SORT", Route::kCountingSort)
      .value("EACH_PAIR", Route::kEachPair)
      .value("ONE_ROUND", Route::kOneRound)
      .value("LOOK_UP", Route::kLookUp)
      .value("PERIOD_SWEEP", Route::kPeriodSweep);
  m.def("force_route", &force_route, "route"_a);
  m.def("routes_taken", &routes_taken);
  m.def("seconds_in_shared_loops", [] {
    const std::chrono::steady_clock::duration spent(ticks_in_shared_loops.load());
    return std::chrono::duration<double>(spent).count();
  });
  m.def(
      "swap_max_buckets",
      [](std::size_t count) {
        require(std::has_single_bit(count) && count >= 2 && count <= 65536, "not a bucket count");
        return max_buckets.exchange(count);
      },
      "count"_a);
}

}  // namespace
}  // namespace concordant

PYBIND11_MODULE(_core, m) {
  using namespace concordant;
  m.attr("MAX_ROWS") = kMaxRows;
  bind_switches_for_tests(m);
  bind_sample(m);
  bind_input(m);
  bind_inference(m);
  bind_concordance(m);
  bind_breakdowns(m);
  bind_horizons(m);
  bind_calibration(m);
  bind_models(m);
  bind_cpe(m);
  bind_oracle(m);
  bind_distributed(m);
  bind_sksurv(m);
  bind_example(m);
}
