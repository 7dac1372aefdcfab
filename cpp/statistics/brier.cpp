#include "statistics/brier.hpp"

#include "statistics/roc.hpp"

namespace concordant {
namespace {

// From a ratio to one minus it.
void complement(const FitOutput<HorizonCell>& out, const SortedSample& sample) {
  const auto turn = [](HorizonCell* cells, std::size_t count) {
    for (HorizonCell& each : std::span(cells, count)) each.cell.estimate = 1 - each.cell.estimate;
  };
  turn(out.cells, out.count);
  if (out.strata) turn(out.strata, out.count * sample.strata());
}

}  // namespace

HorizonTimes grouped_by_score(HorizonTimes times, Predictions predictions) {
  times.groups = [predictions](const AtHorizons& at, std::size_t h, Workers& workers) {
    const auto [values, stride] = predictions.columns[h];
    const SortedMarker marker(at.sample, {std::span(values, 0), stride}, !predictions.of_survival,
                              true, 0, workers);
    return group_by_score(at, h, marker, workers);
  };
  return times;
}

void fit_brier(const Sample& sample, const HorizonTimes& times, Predictions predictions,
               const double* shares, const BrierFitOutput& out, Workers& workers) {
  const std::size_t count = times.first.size(), strata = sample.strata();
  const bool needs_rows =
      out.score.needs_rows() || out.null.needs_rows() || out.scaled.needs_rows();
  const AtHorizons at(needs_rows ? sample : table_for_horizons(sample, times, count + 1, workers),
                      times, workers);
  Ratios score(at, count + 1, out.score), null(at, count + 1, out.null),
      relative(at, count + 1, out.scaled);
  std::vector<HorizonSizes> sizes((count + 1) * strata);
  evaluate_brier(at.sample, at.horizons, predictions, shares, sizes.data(),
                 {score.output(), null.output(), relative.output()}, workers);

  // The mean rests on the events of its last horizon, and on the strata that are followed at all.
  const std::size_t last = at.latest;
  for (std::size_t s = 0; s < strata; ++s) {
    HorizonSizes& of_mean = sizes[count * strata + s] = sizes[last * strata + s];
    for (std::size_t h = 0; h < count; ++h) of_mean.followed *= sizes[h * strata + s].followed;
  }
  for (std::size_t cell = 0; cell < out.score.count; ++cell) {
    for (const Ratios* each : {&score, &null, &relative}) {
      each->finish(cell, cell < count ? cell : last, sizes.data() + cell * strata, Pooling::kMean);
    }
  }
  complement(out.scaled, at.sample);
}

}  // namespace concordant
