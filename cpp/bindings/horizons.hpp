// What the bindings of statistics at a horizon share.
#pragma once

#include "bindings/arrays.hpp"
#include "horizon/horizon.hpp"

namespace concordant {

struct RatioArrays {
  RatioArrays(py::handle request, const Sample& sample, std::size_t lines)
      : totals(Shape{lines, sample.strata()}), influence(request, sample, {lines}) {}

  RatioOutput output() const { return {totals.data, influence.pooled.data, influence.output()}; }
  py::object to_python(const Output<HorizonSizes>& sizes) const {
    return fields("sizes"_a = sizes.array, "totals"_a = totals.array,
                  "influence"_a = influence.to_python());
  }

  Output<Term> totals;
  InfluenceArrays influence;
};

// Reads the Python class `Horizons`.
struct AtHorizons {
  explicit AtHorizons(py::handle given) {
    const py::object of_sample = given.attr("sample");
    static_cast<Sample&>(sample) = read_sample(of_sample);
    sample.observation = read_observation(given.attr("observation"), sample);
    sample.other_end = read_other_ends(of_sample, sample);
    const std::size_t count = py::len(given.attr("at"));
    horizons = {count, data<Row>(given.attr("reached"), count * sample.strata()),
                data<Row>(given.attr("passed"), count * sample.strata()),
                data<double>(given.attr("inverse"), count)};
  }

  Output<HorizonSizes> new_sizes() const {
    return Output<HorizonSizes>(Shape{horizons.count, sample.strata()});
  }

  py::object evaluate(const HorizonMetric& metric, py::handle request, unsigned threads) const {
    const Output<HorizonSizes> sizes = new_sizes();
    const RatioArrays ratios(request, sample, horizons.count);
    without_gil(threads, [&](Workers& w) {
      evaluate_at_horizons(sample, horizons, metric, sizes.data, ratios.output(), w);
    });
    return ratios.to_python(sizes);
  }

  // One stratum's positions, or all of them.
  Range range(std::optional<std::size_t> stratum) const {
    require(!stratum || *stratum < sample.strata(), "there is no such stratum");
    return stratum ? sample.stratum(*stratum) : Range{0, sample.size()};
  }

  FollowedSample sample;
  Horizons horizons;
};

}  // namespace concordant
