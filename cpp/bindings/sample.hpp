// The sample as Python holds it, and the arguments that statistics share.
#pragma once

#include <tuple>

#include "bindings/arrays.hpp"
#include "concordance/pair_options.hpp"
#include "horizon/horizons.hpp"

namespace concordant {

// A sample that keeps alive the arrays that it reads. Sort it only without the GIL: a thread that
// is already sorting it takes the GIL now and then, to look for signals.
struct HeldSample : Sample {
  using Sample::Sample;

  template <class Kernel>
  auto run(const Kernel& kernel) const {
    return without_gil(threads(), kernel);
  }

  py::object columns;  // Or the sample that it is derived from.
  Buffer<Flag> converted_event;
  py::object curve, covariates, groups;  // Of censoring, as they were given.
};

// Each is (values by row, centre, noise).
std::vector<Covariate> read_covariates(py::handle given, std::size_t rows);

// A time in the sample's own type. None is no limit.
inline Key limit_of(py::handle time) { return time.is_none() ? ~Key{0} : column(time, 1)[0]; }

// Horizons that keep alive their sample, and the arrays that their models read.
struct HeldHorizons : Horizons {
  using Horizons::Horizons;

  template <class Kernel>
  auto run(const Kernel& kernel) const {
    return without_gil(sample.threads(), kernel);
  }

  py::tuple held;
};

using PairArguments = std::tuple<std::string_view, py::object>;  // The weighting and tau.

inline PairOptions pair_options(const PairArguments& given) {
  const auto& [name, tau] = given;
  const Weighting weighting = name == "uno"       ? Weighting::kUno
                              : name == "peto"    ? Weighting::kPeto
                              : name == "logrank" ? Weighting::kLogRank
                                                  : Weighting::kHarrell;
  return {weighting, limit_of(tau)};
}

}  // namespace concordant
