#include "concordance/tolerant.hpp"

#include "concordance/concordance.hpp"
#include "horizon/markers.hpp"
#include "pairs/near_ties.hpp"

namespace concordant {
namespace {

template <class Count>
TolerantCounts<Count> count(const Sample& sample, PairOptions options, const Column& score,
                            Count near_concordant, Count near_discordant, Workers& workers) {
  ConcordanceEstimate<Count> exact;
  estimate_concordance<Count>(sample, options, score, true, {&exact}, workers);
  return {exact.concordant - near_concordant, exact.discordant - near_discordant,
          exact.tied_risk + near_concordant + near_discordant};
}

}  // namespace

TolerantConcordance count_with_tolerance(const Sample& given, Key tau,
                                         std::span<const double> score, double tolerance,
                                         bool single, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const PairOptions uno{Weighting::kUno, tau};
  std::vector<double> event_weights;
  if (given.has_supplied_curve()) {
    const Pairs pairs(given, uno, workers);
    const PairWeights weights(sample, pairs.rule);
    event_weights.resize(sample.size());
    for (std::size_t p = 0; p < *pairs.rule.last; ++p) event_weights[p] = weights.as_event(p);
  }
  const Marker marker(sample, Column(score), {}, workers);
  const SortedMarker& sorted = marker.within_strata(workers);
  const std::span ascending(reinterpret_cast<const double*>(sorted.values.data()), sample.size());
  const NearTies near =
      count_near_ties(sample, ascending, sorted.positions.data(), tolerance, single,
                      event_weights.empty() ? nullptr : event_weights.data(), workers);

  TolerantConcordance found{count(given, {}, score, near.concordant, near.discordant, workers),
                            {},
                            count_shared_times(sample, workers)};
  if (given.has_supplied_curve()) {
    found.weighted =
        count(given, uno, score, near.weighted_concordant, near.weighted_discordant, workers);
  }
  return found;
}

std::optional<Key> find_event_without_weight(const Sample& given, Key limit, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const double* inverse = given.ipcw(workers).inverse.data();
  for (std::size_t p = 0, end = first_after(sample, 0, limit); p < end; ++p) {
    if (inverse[p] == 0 && is_event(sample.marks[p])) return sample.times()[p];
  }
  return {};
}

}  // namespace concordant
