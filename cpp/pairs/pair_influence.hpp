// From sums over pairs to the variance of C.
#pragma once

#include "inference/influence.hpp"
#include "pairs/pair_counts.hpp"

namespace concordant {

// `totals` are by stratum, and the sums by position. The ratio is Somers' D over two, which is C
// less a half.
template <class Weight, class Total>
InfluenceSums sum_pair_influence(const SortedSample& sample, const PairTotals<Total>* totals,
                                 const Weight* comparable, const Weight* net, InfluenceOutput out,
                                 Workers& workers) {
  const auto term = [](auto net_pairs, auto pairs) {
    return Term{static_cast<double>(net_pairs) / 2, static_cast<double>(pairs)};
  };
  const Buffer<Term> ratios(sample.strata());
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    ratios[s] = term(totals[s].net, totals[s].comparable);
  }
  const auto term_at = [=, in_one_cluster = sample.in_one_cluster](std::size_t p) {
    return term(net[p], comparable[p]) * pair_credit(in_one_cluster, p);
  };
  out.order = sample.order.data();
  return sum_influence(sample, ratios.span(), term_at, out, workers);
}

}  // namespace concordant
