#include "horizon/metric.hpp"

#include <algorithm>

namespace concordant {

Term* HorizonWork::run(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                       const HorizonMetric& metric, bool with_terms, HorizonSizes* sizes,
                       Term* totals, Workers& workers) {
  CaseControlWeight* weights = weights_.at_least(sample.size());
  Term* terms = with_terms ? terms_.at_least(sample.size()) : nullptr;
  CasesAndControls roles(sample, horizons, h, with_terms, room_, workers);
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    sizes[s] = roles.weigh(s, weights, task_workers);
    if (sizes[s].followed == 0) {
      totals[s] = {};
      if (terms) std::fill(terms + stratum.begin, terms + stratum.end, Term{});
      return;
    }
    totals[s] = metric({h, stratum, weights, sizes[s]}, terms, task_workers);
    if (terms) roles.add_censoring_effect(s, terms, task_workers);
  });
  return terms;
}

void evaluate_at_horizons(const FollowedSample& sample, const Horizons& horizons,
                          const HorizonMetric& metric, HorizonSizes* sizes, const RatioOutput& out,
                          Workers& workers) {
  PerWorker<HorizonWork> work(workers);
  for_each_or_share(
      horizons.count, 1, workers, [&](std::size_t h, Workers& task_workers, unsigned worker) {
        const std::size_t first = h * sample.strata();
        const Term* terms = work[worker].run(sample, horizons, h, metric, out.wants(h),
                                             sizes + first, out.totals + first, task_workers);
        out.record(sample, h, [terms](std::size_t p) { return terms[p]; }, task_workers);
      });
}

}  // namespace concordant
