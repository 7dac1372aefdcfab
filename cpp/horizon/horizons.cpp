#include "horizon/horizons.hpp"

#include "horizon/score_groups.hpp"

namespace concordant {
namespace {

SharedGroups censoring_strata_of(const Sample& sample, Workers& workers) {
  if (!sample.has_censoring_strata()) return nullptr;
  const SortedSample& sorted = sample.sorted(workers);
  const CensoringModel& model = *sample.censoring();
  const auto group_of = by_position(model.groups.data(), sorted.order, workers, std::identity{});
  return std::make_shared<CensoringGroups>(sorted, group_of.data(), model.group_count, workers);
}

}  // namespace

void AtHorizon::gather_weights(std::span<const Row> positions, CaseControlWeight* found) const {
  std::vector<Row> slots(groups ? positions.size() : 0);
  if (groups)
    gather(groups->slots.data(), positions, [&](std::size_t i, Row slot) { slots[i] = slot; });
  gather(weights.data(), groups ? slots : positions,
         [found](std::size_t i, CaseControlWeight weight) { found[i] = weight; });
}

Buffer<double> AtHorizon::risks(std::size_t model, Workers& workers) const {
  const auto risk_at = [&marker = *markers[model]](std::size_t p) { return marker.risk(p); };
  return by_slot(groups.get(), timeline.size(), risk_at, workers);
}

Buffer<double> AtHorizon::ipcw(Workers& workers) const {
  Buffer<double> inverse(timeline.size());
  for_each_chunk(timeline.size(), workers, [&](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p) {
      const CaseControlWeight weight = weights[groups ? groups->slots[p] : p];
      inverse[p] = (weight.as_case() + weight.as_control()) * reciprocal(by_position_.weight(p));
    }
  });
  return inverse;
}

void Horizons::weigh_each(Workers& workers, const Found& use) const {
  const SortedSample& sorted = sample.sorted(workers);
  const SharedGroups censoring_strata = censoring_strata_of(sample, workers);
  ScoreGrouping grouping(sorted);
  for (std::size_t h = 0; h < size(); ++h) {
    SharedMarkers markers = models->at(h, workers);
    SharedGroups groups = censoring_strata;
    if (by_score) {
      std::vector<Range> at_horizon;
      for (std::size_t s = 0; s < sorted.strata(); ++s)
        at_horizon.push_back(times[h].positions(sorted, s));
      groups = grouping.groups(markers, at_horizon, workers);
    }
    use(h, std::make_unique<AtHorizon>(sample, times[h], std::move(markers), groups, workers));
    workers.poll();
  }
}

void Horizons::for_each(Workers& workers, const Visit& visit) const {
  if (size() == 1) return visit(0, only(workers));
  weigh_each(workers, [&](std::size_t h, auto at) { visit(h, *at); });
}

const AtHorizon& Horizons::only(Workers& workers) const {
  return *only_.get([&] {
    std::unique_ptr<const AtHorizon> found;
    weigh_each(workers, [&](std::size_t, auto at) { found = std::move(at); });
    return found;
  });
}

const LifeTable* Horizons::table(std::size_t sums, bool needs_rows, Workers& workers) const {
  if (!may_sum_horizons_from_table(sample.traits(), needs_rows || by_score)) return nullptr;
  const LifeTable* table = sample.table(workers);
  if (!table || !table_has_room_for(table->view().codes->cells() * sums)) return nullptr;
  record_route(Route::kLifeTable);
  return table;
}

}  // namespace concordant
