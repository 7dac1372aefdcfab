#include "concordance/permutation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pairs/weight_sums.hpp"
#include "sort/sort.hpp"

namespace concordant {
namespace {

bool takes_part(const SortedSample& sample, std::size_t position) {
  return !is_entry(sample.marks[position]) && sample.weight(position) > 0;
}

// The variance is exact, and the skewness is that of the sum of the row sums' products.
ShuffledNet of_stratum(const TableMoments& a, const TableMoments& b) {
  const double n = a.rows;
  if (n < 2) return {};
  double variance = a.squared_cells * b.squared_cells / (2 * n * (n - 1));
  if (n == 2) return {variance, 0};
  variance += (a.squared_row_sums - a.squared_cells) * (b.squared_row_sums - b.squared_cells) /
              (n * (n - 1) * (n - 2));
  variance = std::max(variance, 0.0);
  const double of_products = a.squared_row_sums * b.squared_row_sums / (n - 1);
  const double scale = variance * reciprocal(of_products);
  const double third = n * a.cubed_row_sums * b.cubed_row_sums / ((n - 1) * (n - 2));
  return {variance, third * scale * std::sqrt(scale)};
}

}  // namespace

std::vector<TableMoments> outcome_moments(const SortedSample& sample, const PairRule& rule) {
  std::vector<TableMoments> moments(sample.strata());
  const Buffer<double> leads(sample.rows);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    TableMoments& a = moments[s];
    a.squared_cells = 2 * weigh_pairs(sample, rule, s).squared;
    fill_leads(sample, rule, s, leads.data());
    for (auto [p, end] = sample.stratum(s); p < end; ++p) {
      if (!takes_part(sample, p)) continue;
      const double copies = sample.copies(p), lead = leads[sample.order[p]] / copies;
      a.rows += copies;
      a.squared_row_sums += copies * lead * lead;
      a.cubed_row_sums += copies * lead * lead * lead;
    }
  }
  return moments;
}

TableMoments Shuffler::score_moments(std::span<const Key> scores, const double* copies, double all,
                                     Workers& workers) {
  TableMoments sums;
  const auto add_in_order = [&](const auto& row_at) {
    double tied = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      tied += copies[row_at(i)];
      if (i + 1 == scores.size() || scores[row_at(i + 1)] != scores[row_at(i)])
        sums.add_level(sums.rows, std::exchange(tied, 0), all);
    }
    return sums;
  };
  if (scores.size() <= kFitsInCache)
    return add_in_order(
        [order = sorter_.order(scores)](std::size_t i) { return order[i].index(); });
  const Buffer<Row> order(scores.size());
  const Buffer<Mark> marks(scores.size());
  sort_rows(scores, {}, order.data(), marks.data(), workers);
  return add_in_order([&](std::size_t i) { return order[i]; });
}

ShuffledNet Shuffler::moments(const SortedSample& sample, std::span<const TableMoments> outcome,
                              std::span<const TableMoments> of_scores, std::span<const Key> scores,
                              Workers& workers) {
  ShuffledNet net;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    if (outcome[s].squared_cells <= 0) continue;
    const Range stratum = sample.stratum(s);
    TableMoments b = of_scores[s];
    if (b.rows != outcome[s].rows || b.rows != static_cast<double>(stratum.size())) {
      Key* const chosen = scores_.at_least(stratum.size());
      double* const copies = copies_.at_least(stratum.size());
      std::size_t count = 0;
      for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
        chosen[count] = scores[sample.order[p]];
        copies[count] = sample.copies(p);
        count += takes_part(sample, p);
      }
      b = score_moments({chosen, count}, copies, outcome[s].rows, workers);
    }
    const ShuffledNet part = of_stratum(outcome[s], b);
    net = {net.variance + part.variance, net.third_moment + part.third_moment};
  }
  return net;
}

}  // namespace concordant
