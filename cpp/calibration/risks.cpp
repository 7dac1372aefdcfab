#include "calibration/risks.hpp"

namespace concordant {

RisksAtHorizon::RisksAtHorizon(const Sample& given, HorizonTimes horizon,
                               const SortedMarker& within, const SortedMarker& across,
                               bool survival, bool by_stratum, Workers& workers)
    : sample(given), times(std::move(horizon)), of_survival(survival) {
  const AtHorizons at(given, times, workers);
  const Buffer<CaseControlWeight> roles(at.sample.size());
  const auto sizes = fill_case_control_weights(at.sample, at.horizons, 0, roles.data(), workers);
  SortedSample counted = at.rows();
  std::vector<std::size_t> survivors;
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    const Range own = counted.stratum(s);
    survivors.push_back(
        find_survivors(at.sample, own, at.horizons.reached[s], at.horizons.passed[s]).first);
    if (sizes[s].followed > 0 || own.size() == 0) continue;
    for (std::size_t p = weights_.size(); p < counted.size(); ++p)
      weights_.push_back(at.sample.weight(p));
    std::fill_n(weights_.begin() + own.begin, own.size(), 0);
    counted.weights = weights_.data();
  }
  rows_.emplace(counted, roles.data(), survivors,
                SortedRisks{across.positions.data(), across.values.data(), survival}, workers);
  if (!by_stratum) return;

  strata_.resize(sizes.size());
  for_each_stratum(counted, workers, [&](std::size_t s, Range own, Workers& task_workers) {
    if (sizes[s].followed == 0) return;
    strata_[s] = std::make_unique<Alone>(given, s, task_workers);
    const SortedRisks risks{within.positions.data() + own.begin, within.values.data() + own.begin,
                            survival, static_cast<Row>(own.begin)};
    strata_[s]->rows.emplace(strata_[s]->sample.sorted(task_workers), roles.data() + own.begin,
                             std::vector{survivors[s] - own.begin}, risks, task_workers);
  });
}

void fill_roc_points(const RankedRisks& rows, std::span<const double> shares,
                     std::span<const double> thresholds, RocPoint* points, Workers& workers) {
  std::vector<double> all(thresholds.begin(), thresholds.end());
  for (const double share : shares)
    all.push_back(rows.risk(rows.ranking().row_at(share, rows.all())));
  std::inplace_merge(all.begin(), all.begin() + thresholds.size(), all.end());
  std::vector<std::size_t> firsts;
  for (const double each : all) firsts.push_back(rows.first_above_risk(each));
  all.push_back(-kInfinity);
  const std::vector<RoleSizes> above = sizes_above(rows, firsts, workers);
  for (std::size_t k = 0; k < all.size(); ++k)
    points[k] = {all[k], above[k].cases, above[k].controls};
}

}  // namespace concordant
