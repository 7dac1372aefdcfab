// What the drop-ins for scikit-survival need besides.
#include "bindings/sample.hpp"
#include "concordance/tolerant.hpp"

namespace concordant {
namespace {

void require_plain(const Sample& sample) {
  require(sample.strata() == 1 && !sample.has_entry() && !sample.has_weights(),
          "not a plain sample");
}

py::tuple with_tolerance(const HeldSample& sample, py::handle tau, py::handle score,
                         double tolerance, bool single) {
  require_plain(sample);
  const Key limit = limit_of(tau);
  const std::span scores(data<double>(score, sample.rows()), sample.rows());
  const auto [plain, weighted, shared_times] = sample.run([&](Workers& workers) {
    return count_with_tolerance(sample, limit, scores, tolerance, single, workers);
  });
  return py::make_tuple(py::make_tuple(plain.concordant, plain.discordant, plain.tied),
                        py::make_tuple(weighted.concordant, weighted.discordant, weighted.tied),
                        shared_times);
}

py::object event_without_weight(const HeldSample& sample, py::handle up_to) {
  require_plain(sample);
  const Key limit = limit_of(up_to);
  const auto time =
      sample.run([&](Workers& w) { return find_event_without_weight(sample, limit, w); });
  return time ? as_number(*time, sample.time_kind()) : py::none();
}

}  // namespace

void bind_sksurv(py::module_& m) {
  m.def("count_with_tolerance", &with_tolerance, "sample"_a, "tau"_a, "score"_a, "tolerance"_a,
        "single"_a);
  m.def("event_without_weight", &event_without_weight, "sample"_a, "up_to"_a);
}

}  // namespace concordant
