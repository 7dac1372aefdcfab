#include "models/oracle_breslow.hpp"

#include "base/buffer.hpp"
#include "base/exp.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {

std::size_t breslow_steps(const SortedSample& sample, const double* predictor, double highest,
                          const double* inverse, BreslowSteps out, Workers& workers) {
  const Buffer<double> exposure(sample.size());
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    double* hazards = exposure.data() + chunk.begin;
    gather(predictor, sample.order.subspan(chunk.begin, chunk.size()),
           [=](std::size_t i, double value) { hazards[i] = value - highest; });
    vectorised([&] { exponentiate(hazards, chunk.size()); });
  });
  double later = 0;
  for (std::size_t p = sample.size(); p-- > 0;)
    exposure[p] = later += exposure[p] * sample.weight(p);

  std::size_t count = 0;
  double hazard = 0;
  for_each_risk_set(sample, sample.stratum(0), [&](const RiskSet& set) {
    hazard += set.events / exposure[set.positions.begin];
    out.cumulative_hazard[count] = hazard;
    out.both_followed[count] = 1 / (inverse[set.positions.begin] * inverse[set.positions.begin]);
    count += set.events > 0;
  });
  return count;
}

}  // namespace concordant
