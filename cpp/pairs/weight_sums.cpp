#include "pairs/weight_sums.hpp"

#include <cmath>

namespace concordant {
namespace {

// A position's weight in each role.
struct Roles {
  Roles(const PairWeights& weights, std::size_t p, std::size_t last)
      : event(p < last ? weights.as_event(p) : 0),
        partner(weights.as_partner(p)),
        event_after_competing(p < last ? weights.as_later_event(p) : 0),
        competing(weights.as_competing(p)) {}

  double event, partner;
  double event_after_competing, competing;
};

// Calls visit(position, its roles, the events of earlier times, the earlier competing events).
template <class Visit>
void walk_forwards(const Timeline& sample, const PairRule& rule, std::size_t stratum,
                   const Visit& visit) {
  WeightSums earlier, so_far, competing;
  for (auto [p, end] = sample.stratum(stratum); p < end; ++p) {
    const auto add = [concentration = sample.concentration(p)](WeightSums& sums, double weight) {
      sums = {sums.total + weight, sums.squared + weight * weight * concentration};
    };
    const Roles roles({sample, rule}, p, rule.last[stratum]);
    if (opens_group(sample.marks[p])) earlier = so_far;
    visit(p, roles, earlier, competing);
    add(so_far, roles.event);
    add(competing, roles.competing);
  }
}

}  // namespace

WeightSums weigh_pairs(const Timeline& sample, const PairRule& rule, std::size_t stratum) {
  WeightSums sums;
  const auto add = [&](std::size_t p, double weight, WeightSums others) {
    sums.total += weight * others.total;
    sums.squared += weight * std::abs(weight) * sample.concentration(p) * others.squared;
  };
  walk_forwards(sample, rule, stratum,
                [&](std::size_t p, Roles roles, WeightSums events, WeightSums competing) {
                  add(p, roles.partner, events);
                  add(p, roles.event_after_competing, competing);
                });
  return sums;
}

double typical_pair_weight(const Timeline& sample, const PairRule& rule) {
  if (rule.in_whole_numbers(sample)) return 1;
  double total = 0, squared = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const WeightSums weights = weigh_pairs(sample, rule, s);
    total += weights.total;
    squared += weights.squared;
  }
  return squared * reciprocal(total);
}

void fill_leads(const SortedSample& sample, const PairRule& rule, std::size_t stratum,
                double* leads) {
  const auto [begin, end] = sample.stratum(stratum);
  for (std::size_t p = begin; p < end; ++p) leads[sample.order[p]] = 0;
  walk_forwards(sample, rule, stratum,
                [&](std::size_t p, Roles roles, WeightSums events, WeightSums competing) {
                  leads[sample.order[p]] +=
                      roles.event_after_competing * competing.total - roles.partner * events.total;
                });
  double later_partners = 0, so_far = 0, later_events = 0;
  for (std::size_t p = end; p-- > begin;) {
    const Roles roles({sample, rule}, p, rule.last[stratum]);
    leads[sample.order[p]] += roles.event * later_partners - roles.competing * later_events;
    later_events += roles.event_after_competing;
    so_far += roles.partner;
    if (opens_group(sample.marks[p])) later_partners = so_far;
  }
}

}  // namespace concordant
