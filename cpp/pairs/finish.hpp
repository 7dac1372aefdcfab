// From sums over pairs to C, its standard error and what that rests on.
#pragma once

#include <algorithm>
#include <optional>

#include "inference/estimate.hpp"
#include "inference/small_strata.hpp"
#include "pairs/events.hpp"
#include "pairs/moments.hpp"
#include "pairs/weight_sums.hpp"

namespace concordant {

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

// All that a C rests on, whichever way its pairs were counted.
struct PairSums {
  double net = 0, comparable = 0;  // Concordant less discordant pairs, and all.
  InfluenceSums influence = {};
  EventSizes events = {};
  std::optional<double> tied = {};  // In their scores, if that is known.
};

// Finishes every C of one sample: overall, or by period, group or column.
class PairFinisher {
 public:
  PairFinisher() = default;  // For one stratum of independent rows.
  PairFinisher(const Timeline& sample, const PairRule& rule)
      : PairFinisher(sample, rule, strata_that_count(sample, rule), sample.in_one_cluster) {}
  // The pairs form within so many `sets`. Those that lie in one cluster are already credited once.
  PairFinisher(const Timeline& sample, const PairRule& rule, std::size_t sets,
               const Flag* in_one_cluster)
      : has_clusters_(sample.has_clusters),
        sets_(in_one_cluster ? 1 : sets),
        pair_weight_(sets_ > 1 ? typical_pair_weight(sample, rule) : 0) {}

  CONCORDANT_INLINE Estimate operator()(const PairSums& sums) const {
    const double estimate =
        sums.comparable > 0 ? (sums.comparable + sums.net) / (2 * sums.comparable) : kNaN;
    const double events = effective_count(sums.events.weight, sums.events.squared_weight);
    Estimate record =
        estimate_of(std::clamp(estimate, 0.0, 1.0), sums.influence, events, has_clusters_);
    const double rows = effective_count(sums.influence.shares, sums.influence.squared_shares);
    if (!has_clusters_) record.size.events = events_or_partners(events, rows);
    if (sets_ > 1) record.size.counted_twice = counted_twice_of(sums, rows);
    return record;
  }

 private:
  static std::size_t strata_that_count(const Timeline& sample, const PairRule& rule) {
    std::size_t count = 0;
    for (std::size_t s = 0; s < sample.strata(); ++s) count += rule.first[s] < rule.last[s];
    return std::max<std::size_t>(count, 1);
  }

  double counted_twice_of(const PairSums& sums, double effective_rows) const {
    const double share = reciprocal(sums.comparable), of_pairs = pair_weight_ * share;
    if (!sums.tied)
      return typically_counted_twice(of_pairs, 4 * reciprocal(effective_rows), kCorrelationInC,
                                     sets_);
    const double somers_d = sums.net * share;
    const double variance_of_pair = (1 - *sums.tied * share - somers_d * somers_d) / 4;
    return counted_twice(variance_of_pair * of_pairs, sums.influence.variance, sets_);
  }

  bool has_clusters_ = false;
  std::size_t sets_ = 1;
  double pair_weight_ = 0;
};

}  // namespace concordant
