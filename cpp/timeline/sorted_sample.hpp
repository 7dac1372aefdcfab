// An outcome sorted by stratum and time, as every statistic reads it.
//
// Arrays are by position. A row has one position, at its time; with delayed entry it has a second,
// marked kEntry, at its entry. It is at risk after its entry, up to and including its time.
//
// In a life table, all rows that agree in stratum, time and mark share one position. So only a
// SortedSample tells which row is where, and code that serves for both takes a Timeline.
//
// A row may stand for several copies of itself. Its weight is then that of them all.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/workers.hpp"
#include "sort/column.hpp"
#include "sort/marks.hpp"

namespace concordant {

// Sums over the rows that share a position.
struct PooledRows {
  double weight = 0;
  double squared_weight = 0;
  double rows = 0;
  double rows_with_weight = 0;

  static PooledRows of_row(double weight) {
    return {weight, weight * weight, 1, weight > 0 ? 1.0 : 0.0};
  }

  PooledRows& operator+=(const PooledRows& other) {
    weight += other.weight;
    squared_weight += other.squared_weight;
    rows += other.rows;
    rows_with_weight += other.rows_with_weight;
    return *this;
  }
};

struct Timeline {
  const Mark* marks = nullptr;
  std::span<const Row> bounds;      // Stratum s takes positions bounds[s] to bounds[s + 1].
  const double* weights = nullptr;  // Null if all are 1.
  std::size_t rows = 0;
  const std::uint64_t* time = nullptr;  // As number_bits.
  NumberKind time_kind = NumberKind::kFloat;

  // The independent unit that each position belongs to: its cluster, or with entry its row. Null
  // if each position is a unit.
  const Row* units = nullptr;
  std::size_t unit_count = 0;
  bool has_clusters = false;

  // By position, whether its stratum lies wholly in one cluster. Null if none does.
  const Flag* in_one_cluster = nullptr;

  // For a life table: its rows at each position, and what their weights are.
  const PooledRows* pooled = nullptr;
  bool pools_weights = false, pools_counts = false;

  // How many copies each row stands for. It is null if all are 1 and in a life table, and the same
  // as `weights` if each copy weighs 1.
  const double* counts = nullptr;

  std::size_t size() const { return bounds.back(); }
  bool has_entry() const { return size() > rows; }
  std::size_t strata() const { return bounds.size() - 1; }
  Range stratum(std::size_t s) const { return {bounds[s], bounds[s + 1]}; }
  std::size_t stratum_of(std::size_t position) const {
    return std::upper_bound(bounds.begin(), bounds.end(), position) - bounds.begin() - 1;
  }
  Column times() const { return Column::of_bits({time, size()}, time_kind); }
  double weight(std::size_t position) const { return weights ? weights[position] : 1; }
  bool has_row_weights() const {
    return pooled ? pools_weights || pools_counts : weights != nullptr;
  }
  bool has_sampling_weights() const {
    return pooled ? pools_weights : weights && weights != counts;
  }
  bool has_single_rows() const { return !pooled && !counts; }
  // The rows or copies at a position.
  double copies(std::size_t position) const {
    return pooled ? pooled[position].rows : counts ? counts[position] : 1;
  }
  std::int64_t rows_with_weight(std::size_t position) const {
    if (pooled) return static_cast<std::int64_t>(pooled[position].rows_with_weight);
    if (counts) return static_cast<std::int64_t>(counts[position]) * (weight(position) > 0);
    return weight(position) > 0;
  }
  // What the squares of its independent units' parts add up to, over the square of their sum.
  double unit_concentration(std::size_t position) const {
    return has_clusters ? 1 : concentration(position);
  }
  // The sum of its rows' squared weights, over the square of their sum.
  double concentration(std::size_t position) const {
    if (!pooled) return counts ? 1 / std::max(counts[position], 1.0) : 1;
    const PooledRows& sums = pooled[position];
    return sums.weight > 0 ? sums.squared_weight / sums.weight / sums.weight : 0;
  }
};

struct SortedSample : Timeline {
  std::span<const Row> order;  // The row at each position.
};

// The jackknife credits a pair to both of its rows. Where all pairs lie within one cluster, that
// cluster would be credited twice.
inline double pair_credit(const Flag* in_one_cluster, std::size_t position) {
  return in_one_cluster && in_one_cluster[position] ? 0.5 : 1;
}

// Calls visit(strata, their workers, worker) for runs of consecutive strata. Small strata go many
// to a task, each on one thread; a stratum that would keep the other threads waiting gets them all.
template <class Visit>
void for_each_block(std::span<const Row> bounds, Workers& workers, const Visit& visit) {
  const std::size_t strata = bounds.size() - 1;
  if (strata == 1) return visit(Range{0, 1}, workers, 0u);
  const std::size_t large =
      std::clamp<std::size_t>(bounds.back() / (2 * workers.count()), 2 * kMinChunk, kLongestTask);

  std::vector<Range> blocks;
  for (std::size_t first = 0; first < strata;) {
    const auto limit = std::upper_bound(bounds.begin(), bounds.end(), bounds[first] + kMinChunk);
    const std::size_t last = std::max<std::size_t>(limit - bounds.begin() - 1, first + 1);
    if (bounds[last] - bounds[first] > large) {
      visit(Range{first, last}, workers, 0u);
    } else {
      blocks.push_back({first, last});
    }
    first = last;
  }
  workers.for_each(blocks.size(), [&](std::size_t block, unsigned worker) {
    Workers alone;
    visit(blocks[block], alone, worker);
  });
}

// Calls visit(stratum, its positions, its workers).
template <class Visit>
void for_each_stratum(const Timeline& sample, Workers& workers, const Visit& visit) {
  for_each_block(sample.bounds, workers, [&](Range strata, Workers& task_workers, unsigned) {
    for (std::size_t s = strata.begin; s < strata.end; ++s)
      visit(s, sample.stratum(s), task_workers);
  });
}

}  // namespace concordant
