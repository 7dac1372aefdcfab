// What the comparable pairs weigh, whatever the scores.
#pragma once

#include "pairs/pair_rule.hpp"

namespace concordant {

// Sums over comparable pairs.
struct WeightSums {
  double total = 0;
  double squared = 0;
};

// Under a Cox model for censoring, a partner is taken to be observed as often as its event.
WeightSums weigh_pairs(const Timeline& sample, const PairRule& rule, std::size_t stratum);

// The mean weight of a pair in any stratum, as pairs are met in proportion to their weights.
double typical_pair_weight(const Timeline& sample, const PairRule& rule);

// Writes by row the weight of the pairs in which it fails first, less that of its other pairs.
void fill_leads(const SortedSample& sample, const PairRule& rule, std::size_t stratum,
                double* leads);

}  // namespace concordant
