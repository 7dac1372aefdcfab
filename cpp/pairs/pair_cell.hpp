// From sums over pairs to C, its standard error and what that rests on.
#pragma once

#include <algorithm>

#include "inference/cell.hpp"
#include "inference/small_strata.hpp"
#include "pairs/events.hpp"
#include "pairs/moments.hpp"
#include "pairs/weight_sums.hpp"

namespace concordant {

inline double concordance_of(double net, double comparable) {
  return comparable > 0 ? std::clamp((comparable + net) / (2 * comparable), 0.0, 1.0) : kNaN;
}

// For independent rows. A row's influence is (its net - D * its comparable) / (2 * all comparable),
// D being Somers'. With whole numbers, take a Number that holds them exactly: then it does not
// matter how they were summed.
template <class Number>
InfluenceSums influence_from_moments(Number net, Number comparable,
                                     const Moments<Number>& moments) {
  const auto pairs = static_cast<double>(comparable);
  if (!(pairs > 0)) return {};
  const Number somers_d = net / comparable;
  const Number crossed = somers_d * moments.comparable_squared - moments.net_by_comparable;
  const auto squares =
      static_cast<double>(moments.net_squared + somers_d * (crossed - moments.net_by_comparable));
  constexpr double kRounding = std::is_same_v<Number, double> ? 0x1p-46 : 0x1p-96;
  const bool is_rounding = squares < kRounding * static_cast<double>(moments.net_squared);
  return {is_rounding ? 0 : squares / (4 * pairs * pairs), 2,
          static_cast<double>(moments.comparable_squared) / (pairs * pairs)};
}

// The fewer of the two, as effective counts.
//
// Pairs that all have one row in common amount to four effective rows, and to one event. Where E
// events share P partners, 4 / rows = 1 / E + 1 / P. A row is often both, so the bound from that is
// eased until it binds only where the effective rows are fewer than the events.
inline double events_or_partners(double events, double effective_rows) {
  constexpr double kRowsOfOneEvent = 4;
  const double divisor = effective_rows + kRowsOfOneEvent * std::max(events - effective_rows, 0.0);
  return std::min(events * effective_rows * reciprocal(divisor),
                  effective_rows - (kRowsOfOneEvent - 1));
}

inline Cell pair_cell(double estimate, InfluenceSums influence, const EventSizes& events,
                      bool has_clusters) {
  Cell cell = cell_of(estimate, influence, effective_count(events.weight, events.squared_weight),
                      has_clusters);
  if (has_clusters) return cell;
  const double rows = effective_count(influence.shares, influence.squared_shares);
  cell.size.events = events_or_partners(cell.size.events, rows);
  return cell;
}

// Tells the cells of one sample's pairs how much of their variance is counted twice.
class SmallStrata {
 public:
  // The pairs form within so many `sets`. Those that lie in one cluster are already credited once.
  SmallStrata(const Timeline& sample, const PairRule& rule, std::size_t sets, const Flag* enclosed)
      : sets_(enclosed ? 1 : sets),
        pair_weight_(sets_ > 1 ? typical_pair_weight(sample, rule) : 0) {}
  SmallStrata(const Timeline& sample, const PairRule& rule)
      : SmallStrata(sample, rule, strata_that_count(sample, rule), sample.enclosed) {}

  double counted_twice(double net, double tied, double comparable, InfluenceSums influence) const {
    const double share = reciprocal(comparable);
    const double variance_of_pair = (1 - tied * share - net * share * net * share) / 4;
    return concordant::counted_twice(variance_of_pair * pair_weight_ * share, influence.variance,
                                     sets_);
  }

  // Where the tied pairs are not known.
  double counted_twice(double comparable, InfluenceSums influence) const {
    if (sets_ == 1) return 0;
    const double of_rows =
        4 * reciprocal(effective_count(influence.shares, influence.squared_shares));
    return typically_counted_twice(pair_weight_ * reciprocal(comparable), of_rows, kCorrelationInC,
                                   sets_);
  }

 private:
  static std::size_t strata_that_count(const Timeline& sample, const PairRule& rule) {
    std::size_t count = 0;
    for (std::size_t s = 0; s < sample.strata(); ++s) count += rule.first[s] < rule.last[s];
    return std::max<std::size_t>(count, 1);
  }

  std::size_t sets_;
  double pair_weight_;
};

}  // namespace concordant
