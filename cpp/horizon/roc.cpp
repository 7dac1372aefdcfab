#include "horizon/roc.hpp"

#include <bit>

#include "sample/score_groups.hpp"

namespace concordant {
namespace {

// `positive` and `all` each hold a weight of cases and one of controls.
template <Accuracy kMeasure>
Term accuracy_of(Term positive, Term all) {
  const auto [true_positive, false_positive] = positive;
  const auto [false_negative, true_negative] = all - positive;
  if (kMeasure == kSensitivity) return {true_positive, all.numerator};
  if (kMeasure == kSpecificity) return {true_negative, all.denominator};
  if (kMeasure == kPositivePredictive) return {true_positive, true_positive + false_positive};
  return {true_negative, true_negative + false_negative};
}

// The weights of the cases and controls above a cut, by stratum and as terms.
struct Positives {
  void find(const AtHorizons& at, const Row* levels, Row cut, Workers& workers) {
    sizes.resize(at.sample.strata());
    totals.resize(at.sample.strata());
    terms = work.run(at.sample, at.horizons, 0, positives_metric(levels, cut), true, sizes.data(),
                     totals.data(), workers);
  }

  HorizonWork work;
  std::vector<HorizonSizes> sizes;
  std::vector<Term> totals;
  const Term* terms;
};

template <Accuracy kMeasure>
void record_accuracy(const Timeline& sample, const Positives& above, const Positives& all,
                     std::size_t cell, Ratios& ratios, Workers& workers) {
  const RatioOutput out = ratios.output();
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    out.totals[cell * sample.strata() + s] = accuracy_of<kMeasure>(above.totals[s], all.totals[s]);
  }
  const auto term_at = [positive = above.terms, everyone = all.terms](std::size_t p) {
    return accuracy_of<kMeasure>(positive[p], everyone[p]);
  };
  out.record(sample, cell, term_at, workers);
  ratios.finish(cell, 0, all.sizes.data(), AcrossStrata::kShare);
}

void estimate_auc(const Sample& sample, const HorizonTimes& times, const SortedMarker& marker,
                  const FitOutput<HorizonCell>& out, Workers& workers) {
  AtHorizons at(sample, times, workers);
  Buffer<double> weights;
  at.sample.weights =
      sample.with_pairs_drawn_once(at.sample.in_one_cluster, weights, workers).weights;
  estimate_at_horizons(at, auc_metric(marker.order(), at.sample.in_one_cluster),
                       AcrossStrata::kPairs, out, workers);
}

}  // namespace

SortedMarker::SortedMarker(const SortedSample& sample, const StridedColumn& marker,
                           bool high_is_risk, bool within_strata, double tolerance,
                           Workers& workers)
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

std::shared_ptr<CensoringGroups> group_by_score(
    const Sample& sample, const HorizonTimes& times,
    std::span<const std::shared_ptr<SortedMarker>> markers, Workers& workers) {
  std::vector<ScoreOrder> models;
  for (const auto& each : markers) models.push_back({each->positions.data(), each->values.data()});
  const AtHorizons at(sample, times, workers);
  return std::make_shared<CensoringGroups>(
      group_by_score(at.sample, models, at.horizons.reached, workers));
}

bool Markers::change_with_horizon() const {
  return std::any_of(columns_.begin(), columns_.end(),
                     [](const auto& each) { return each.size() > 1; });
}

std::vector<std::shared_ptr<SortedMarker>> Markers::at(std::size_t horizon,
                                                       Workers& workers) const {
  std::vector<std::shared_ptr<SortedMarker>> sorted;
  for (std::size_t m = 0; m < models(); ++m) {
    const bool changes = columns_[m].size() > 1;
    const auto sort = [&] {
      return std::make_shared<SortedMarker>(sample_.sorted(workers),
                                            columns_[m].at(changes ? horizon : 0), high_is_risk_,
                                            true, tolerance_, workers);
    };
    sorted.push_back(changes ? sort() : kept_[m].get(sort));
  }
  return sorted;
}

void estimate_aucs(const Sample& sample, const HorizonTimes& times, const Markers& markers,
                   bool by_score, const ModelsOutput<HorizonCell>& out, Workers& workers) {
  const bool needs_groups = by_score && times.groups.empty();
  if (!needs_groups && !markers.change_with_horizon() && markers.models() == 1)
    return estimate_auc(sample, times, *markers.at(0, workers)[0], out.models[0], workers);

  // Sorted markers, groups and influences are held for one horizon at a time.
  const Pairing pairing(sample, out);
  for (std::size_t h = 0; h < times.first.size(); ++h) {
    const auto sorted = markers.at(h, workers);
    HorizonTimes one = times.only(h);
    if (needs_groups) one.groups = {group_by_score(sample, one, sorted, workers)};
    for (std::size_t m = 0; m < sorted.size(); ++m)
      estimate_auc(sample, one, *sorted[m], pairing[m].only(h, sample.rows()), workers);
    pairing.pair(h, workers);
  }
}

void estimate_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range,
                       const Row* cuts, const AccuracyOutput& out, Workers& workers) {
  std::vector<Row> levels(at.sample.size());
  number_levels(marker.order(), range, levels.data());
  Positives all;
  all.find(at, levels.data(), 0, workers);

  const std::size_t count = out[0].count;
  std::vector<Ratios> ratios;
  for (const auto& each : out) ratios.emplace_back(at, count, each);
  PerWorker<Positives> positives(workers);
  for_each_or_share(count, 1, workers, [&](std::size_t k, Workers& task_workers, unsigned worker) {
    Positives& above = positives[worker];
    above.find(at, levels.data(), cuts[k], task_workers);
    record_accuracy<kSensitivity>(at.sample, above, all, k, ratios[kSensitivity], task_workers);
    record_accuracy<kSpecificity>(at.sample, above, all, k, ratios[kSpecificity], task_workers);
    record_accuracy<kPositivePredictive>(at.sample, above, all, k, ratios[kPositivePredictive],
                                         task_workers);
    record_accuracy<kNegativePredictive>(at.sample, above, all, k, ratios[kNegativePredictive],
                                         task_workers);
  });
}

}  // namespace concordant
