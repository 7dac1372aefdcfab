#include "pairs/pair_weights.hpp"

#include <cmath>

namespace concordant {
namespace {

// A position's weight in each role. An entry withdraws its row from the events before it.
struct Roles {
  Roles(const Sample& sample, const PairRule& rule, std::size_t stratum, std::size_t p) {
    const Mark mark = sample.marks[p];
    const double own = sample.weight(p);
    const double counts = is_event(mark) & (p < rule.last[stratum]);
    const double inverse = rule.uno.inverse ? rule.uno.inverse[p] : 1;
    event = counts * own * rule.event_factor(p);
    partner = is_entry(mark) ? -own : own;
    event_after_competing = counts * own * inverse;
    competing = is_competing(mark) * own * inverse;
  }

  double event, partner;
  double event_after_competing, competing;
};

// Calls visit(position, its roles, the events of earlier times, the earlier competing events).
template <class Visit>
void walk_forwards(const Sample& sample, const PairRule& rule, std::size_t stratum,
                   const Visit& visit) {
  const auto add = [](PairWeights& sums, double weight) {
    sums = {sums.total + weight, sums.squared + weight * weight};
  };
  PairWeights earlier, so_far, competing;
  for (auto [p, end] = sample.stratum(stratum); p < end; ++p) {
    const Roles roles(sample, rule, stratum, p);
    if (opens_group(sample.marks[p])) earlier = so_far;
    visit(p, roles, earlier, competing);
    add(so_far, roles.event);
    add(competing, roles.competing);
  }
}

}  // namespace

PairWeights weigh_pairs(const Sample& sample, const PairRule& rule, std::size_t stratum) {
  PairWeights sums;
  const auto add = [&](double weight, PairWeights others) {
    sums.total += weight * others.total;
    sums.squared += weight * std::abs(weight) * others.squared;
  };
  walk_forwards(sample, rule, stratum,
                [&](std::size_t, Roles roles, PairWeights events, PairWeights competing) {
                  add(roles.partner, events);
                  add(roles.event_after_competing, competing);
                });
  return sums;
}

double typical_pair_weight(const Sample& sample, const PairRule& rule) {
  if (rule.in_whole_numbers(sample)) return 1;
  double total = 0, squared = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const PairWeights weights = weigh_pairs(sample, rule, s);
    total += weights.total;
    squared += weights.squared;
  }
  return squared * reciprocal(total);
}

void fill_leads(const Sample& sample, const PairRule& rule, std::size_t stratum, double* leads) {
  const auto [begin, end] = sample.stratum(stratum);
  for (std::size_t p = begin; p < end; ++p) leads[sample.order[p]] = 0;
  walk_forwards(sample, rule, stratum,
                [&](std::size_t p, Roles roles, PairWeights events, PairWeights competing) {
                  leads[sample.order[p]] +=
                      roles.event_after_competing * competing.total - roles.partner * events.total;
                });
  double later_partners = 0, so_far = 0, later_events = 0;
  for (std::size_t p = end; p-- > begin;) {
    const Roles roles(sample, rule, stratum, p);
    leads[sample.order[p]] += roles.event * later_partners - roles.competing * later_events;
    later_events += roles.event_after_competing;
    so_far += roles.partner;
    if (opens_group(sample.marks[p])) later_partners = so_far;
  }
}

}  // namespace concordant
