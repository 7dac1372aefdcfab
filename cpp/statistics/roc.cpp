#include "statistics/roc.hpp"

#include <bit>

namespace concordant {

SortedMarker::SortedMarker(const SortedSample& sample, const Column& marker, bool high_is_risk,
                           bool within_strata, double tolerance, Workers& workers)
    : SortedMarker(sample.size(), marker.kind()) {
  const Row all[] = {0, static_cast<Row>(sample.size())};
  const std::span<const Row> bounds = within_strata ? sample.bounds : all;
  sort_by_marker(sample, marker, high_is_risk, bounds,
                 {positions.data(), marks.data(), values.data()}, workers);
  for (std::size_t i = 1; tolerance > 0 && i < sample.size(); ++i) {
    if (std::bit_cast<double>(values[i]) - std::bit_cast<double>(values[i - 1]) <= tolerance)
      marks[i] = 0;
  }
}

void fit_auc(const Sample& sample, const HorizonTimes& times, const SortedMarker& marker,
             const FitOutput<HorizonCell>& out, Workers& workers) {
  AtHorizons at(sample, times, workers);
  Buffer<double> weights;
  at.sample.weights = sample.with_pairs_drawn_once(at.sample.enclosed, weights, workers).weights;
  fit_at_horizons(at, auc_metric(marker.order(), at.sample.enclosed), Pooling::kPairs, out,
                  workers);
}

void fit_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range, const Row* cuts,
                  Accuracy measure, const FitOutput<HorizonCell>& out, Workers& workers) {
  std::vector<Flag> positive(at.sample.size());
  std::vector<HorizonSizes> sizes(at.sample.strata());
  Ratios ratios(at, out.count, 0, out);
  const RatioOutput sums = ratios.output();
  HorizonWork work;
  for (std::size_t k = 0; k < out.count; ++k) {
    mark_positives(marker.order(), range, cuts[k], positive.data());
    const Term* terms =
        work.run(at.sample, at.horizons, 0, accuracy_metric(measure, positive.data()), true,
                 sizes.data(), sums.totals + k * sizes.size(), workers);
    sums.record(at.sample, k, [terms](std::size_t p) { return terms[p]; }, workers);
    ratios.finish(k, 0, sizes.data(), Pooling::kShare);
    workers.poll();
  }
}

}  // namespace concordant
