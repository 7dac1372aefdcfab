#include "calibration/risks.hpp"

namespace concordant {

RisksAtHorizon::RisksAtHorizon(const Horizons& horizons, std::size_t of_model, bool follows_guide,
                               Workers& workers)
    : sample(horizons.sample),
      horizon(horizons.times[0]),
      at(horizons.only(workers)),
      model(of_model),
      by_guide(follows_guide) {
  SortedSample counted = sample.sorted(workers);
  for (std::size_t s = 0; s < counted.strata(); ++s) {
    const Range stratum = counted.stratum(s);
    if (at.sizes[s].is_followed || stratum.size() == 0) continue;
    for (std::size_t p = weights_.size(); p < counted.size(); ++p)
      weights_.push_back(counted.weight(p));
    std::fill_n(weights_.begin() + stratum.begin, stratum.size(), 0);
    counted.weights = weights_.data();
  }
  const bool is_survival = marker().is_survival();
  rows_.emplace(counted, at, Range{0, counted.size()}, marker().across_strata(workers), is_survival,
                workers);
  if (!by_guide) return;
  const auto score_at = [&](std::size_t p) {
    return (is_survival ? -1 : 1) * marker().probability(p);
  };
  scores_ = by_slot(nullptr, counted.size(), score_at, workers);
}

std::optional<GuideRows> RisksAtHorizon::for_guide(const Sample& some, std::size_t stratum,
                                                   Workers& workers) const {
  if (!by_guide || some.strata() > 1) return {};
  return GuideRows{some, horizon.positions(some.sorted(workers), 0),
                   scores_.data() + at.timeline.bounds[stratum], marker().is_survival()};
}

}  // namespace concordant
