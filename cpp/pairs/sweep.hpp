// The sweeps in time order that every pair count is made of.
//
// `Rows` gives, for i below size(): rank(i), as_event(i), as_partner(i) and, from the second row
// on, opens_group(i).
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/cpu.hpp"
#include "pairs/fenwick_tree.hpp"
#include "pairs/pair_counts.hpp"

namespace concordant {

// Shows each row the tree of all earlier groups, as visit(i, the weight above its rank minus
// that below, the weight in the tree), and
// returns the sum of what it gives back. Rows wait outside until their group is complete.
// `outside` holds, by rank, any weight that is in the tree from the start.
template <class Total, class Rows, class Weight, class Visit>
Total sweep(const Rows& all_rows, std::size_t ranks, std::span<const Weight> outside,
            std::vector<FenwickNode<Weight>>& storage, const Visit& visitor) {
  Total result{};
  with_tree(ranks, storage, [&](auto& tree) {
    // Local copies stay in registers; the tree's stores could alias the originals.
    const Rows rows = all_rows;
    const Visit visit = visitor;
    Total total{};
    Weight in_tree = std::accumulate(outside.begin(), outside.end(), Weight{0});
    std::vector<Weight> by_rank(outside.begin(), outside.end());
    tree.fill(by_rank);
    const auto insert = [&](std::size_t i, std::size_t rank) {
      const auto weight = rows.as_event(i);
      tree.add(rank, weight);
      in_tree += weight;
    };
    const auto query = [&](std::size_t i, std::size_t rank) {
      total += visit(i, tree(rank), in_tree);
    };
    // A rank is read a step early, before the stores that its load would have to wait for.
    const std::size_t last = rows.size() - 1;
    std::size_t previous = rows.rank(0), rank = rows.rank(last > 0);
    query(0, previous);
    for (std::size_t i = 1; i <= last; ++i) {
      std::size_t next = rows.rank(std::min(i + 1, last));
      if (rows.opens_group(i)) [[likely]] {
        insert(i - 1, previous);
      } else {
        const std::size_t first = i - 1;
        for (; i <= last && !rows.opens_group(i); ++i) query(i, rows.rank(i));
        if (i > last) break;
        for (std::size_t waiting = first; waiting < i; ++waiting)
          insert(waiting, rows.rank(waiting));
        rank = rows.rank(i);
        next = rows.rank(std::min(i + 1, last));
      }
      query(i, rank);
      previous = std::exchange(rank, next);
    }
    result = total;
  });
  return result;
}

// Time run backwards with the roles exchanged: a sweep then shows each event its partners.
template <class Rows>
struct Reversed {
  Rows rows;

  std::size_t size() const { return rows.size(); }
  std::size_t original(std::size_t i) const { return rows.size() - 1 - i; }
  auto rank(std::size_t i) const { return rows.rank(original(i)); }
  bool opens_group(std::size_t i) const { return rows.opens_group(original(i) + 1); }
  auto as_event(std::size_t i) const { return rows.as_partner(original(i)); }
};

template <class Weights>
struct RankedRows {
  std::size_t count;
  const std::uint16_t* ranks;
  const Mark* marks;
  Weights weights;

  std::size_t size() const { return count; }
  std::size_t rank(std::size_t i) const { return ranks[i]; }
  bool opens_group(std::size_t i) const { return concordant::opens_group(marks[i]); }
  auto as_event(std::size_t i) const {
    return Weights::as_event(weights.of_row(i), is_event(marks[i]));
  }
  auto as_partner(std::size_t i) const { return Weights::as_partner(weights.of_row(i)); }
};

// Returns the net of the pairs with different ranks whose partner is among `rows`, and adds to the
// rows' sums. `before` and `after` hold, by rank, the events and the partners outside the rows.
template <class Weights, class Weight = typename Weights::Weight>
typename Weights::Total sweep_both_ways(const RankedRows<Weights> rows, std::size_t ranks,
                                        std::span<const Weight> before,
                                        std::span<const Weight> after, const RowSums<Weight> sums,
                                        std::vector<FenwickNode<Weight>>& nodes) {
  using Total = typename Weights::Total;
  using Product = typename Weights::Product;
  if (!sums) {
    const auto net = [=](std::size_t i, Weight above_minus_below, Weight) {
      return Product{rows.as_partner(i)} * above_minus_below;
    };
    return sweep<Total>(rows, ranks, before, nodes, net);
  }
  sums.prepare(rows.size());
  const Reversed<RankedRows<Weights>> reversed{rows};
  const auto as_event = [=](std::size_t step, Weight above_minus_below, Weight partners) {
    const std::size_t i = reversed.original(step);
    sums.net[i] -= rows.as_event(i) * above_minus_below;
    sums.comparable[i] += rows.as_event(i) * partners;
    return 0;
  };
  sweep<int>(reversed, ranks, after, nodes, as_event);
  const auto as_partner = [=](std::size_t i, Weight above_minus_below, Weight events) {
    sums.net[i] += rows.as_partner(i) * above_minus_below;
    sums.comparable[i] += rows.as_partner(i) * events;
    return Product{rows.as_partner(i)} * above_minus_below;
  };
  return sweep<Total>(rows, ranks, before, nodes, as_partner);
}

// The value or zero, without a branch: ties come at random.
CONCORDANT_INLINE std::int64_t kept_if(bool keep, std::int64_t value) {
  return value & -std::int64_t{keep};
}
CONCORDANT_INLINE double kept_if(bool keep, double value) { return value * keep; }

// Counts the pairs of a sequence without looking at scores: across groups, and within them.
template <class Weights>
struct TimePairs {
  using Product = typename Weights::Product;

  CONCORDANT_INLINE void add(bool opens_group, Product as_event, Product as_partner) {
    earlier += kept_if(opens_group, in_group);
    in_group = kept_if(!opens_group, in_group);
    across += as_partner * earlier;
    within += as_partner * in_group;
    in_group += as_event;
  }

  Product earlier = 0;
  Product in_group = 0;
  typename Weights::Total across{};
  typename Weights::Total within{};
};

// The pairs with equal scores. index_at(step) visits the rows by score, and in time order among
// equal scores. Rows also give score(i) and group(i), which is the same within a group.
template <class Weights, class Rows, class IndexAt>
PairTotals<typename Weights::Total> count_ties(const Rows& rows, const IndexAt& index_at) {
  TimePairs<Weights> pairs;
  Key score = 0;
  Row group = 0;
  for (std::size_t step = 0; step < rows.size(); ++step) {
    const std::size_t i = index_at(step);
    const bool same_score = rows.score(i) == score;
    pairs.earlier = kept_if(same_score, pairs.earlier);
    pairs.in_group = kept_if(same_score, pairs.in_group);
    pairs.add(rows.group(i) != group, rows.as_event(i), rows.as_partner(i));
    score = rows.score(i);
    group = rows.group(i);
  }
  return {.tied_risk = pairs.across, .tied_both = pairs.within};
}

}  // namespace concordant
