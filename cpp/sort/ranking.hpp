// Quantiles and equal groups of weighted rows.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/sum.hpp"
#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

// Weights and counts in the order of `rows`. Each is null if all are 1, and they may be one array.
class RankedWeights {
 public:
  RankedWeights(const double* weights, const double* counts, std::span<const Row> rows)
      : weights_(in_order(weights, rows)),
        counts_(in_order(counts == weights ? nullptr : counts, rows)),
        are_alike_(counts == weights) {}

  double* weights() const { return weights_.data(); }
  double* counts() const { return (are_alike_ ? weights_ : counts_).data(); }

 private:
  static Buffer<double> in_order(const double* values, std::span<const Row> rows) {
    if (!values) return {};
    Buffer<double> ordered(rows.size());
    gather(values, rows, [to = ordered.data()](std::size_t i, double value) { to[i] = value; });
    return ordered;
  }

  Buffer<double> weights_, counts_;
  bool are_alike_;
};

// Rows that are already sorted.
template <class Value>
class Ranking {
 public:
  // The values may ascend or descend. `weights` and `counts` are null if all are 1.
  Ranking(std::span<const Value> values, const double* weights, const double* counts = nullptr)
      : values_(values) {
    if (!weights) return;
    below_ = Buffer<double>(size() + 1);
    below_[0] = 0;
    Sum total;
    if (weights == counts) {  // Whole numbers add up exactly.
      std::partial_sum(weights, weights + size(), below_.data() + 1);
      return;
    }
    lightest_ = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < size(); ++i) {
      below_[i + 1] = (total += weights[i]).value();
      if (weights[i] > 0) lightest_ = std::min(lightest_, weights[i] / (counts ? counts[i] : 1));
    }
  }

  std::size_t size() const { return values_.size(); }
  double total() const { return below(size()); }
  double lightest() const { return lightest_; }
  double weight(Range rows) const { return below(rows.end) - below(rows.begin); }

  bool is_new(std::size_t row) const { return row == 0 || values_[row] != values_[row - 1]; }

  // The row at this share of the weight of `rows`, which must not be empty.
  std::size_t row_at(double share, Range rows) const {
    return std::clamp(row_holding(below(rows.begin) + share * weight(rows)), rows.begin,
                      rows.end - 1);
  }

  // All rows with this one's value.
  Range ties_of(std::size_t row) const {
    const auto is_tied = [value = values_[row]](Value other) { return other == value; };
    const auto first = values_.begin(), at_row = first + row;
    return {
        static_cast<std::size_t>(std::partition_point(first, at_row, std::not_fn(is_tied)) - first),
        static_cast<std::size_t>(std::partition_point(at_row + 1, values_.end(), is_tied) - first)};
  }

  // The first row above a cut at this much weight. Ties stay together, on the side where their
  // middle lies. `lower` is the weight of any rows that come before these.
  std::size_t cut_at(double limit, double lower = 0) const {
    constexpr double kRounding = 1e-12;
    const Range ties = ties_of(row_holding(std::max(limit - lower, 0.0)));
    const double middle = lower + below(ties.begin) + weight(ties) / 2;
    return middle >= limit * (1 - kRounding) ? ties.begin : ties.end;
  }

  // At most `count` groups of about equal weight.
  std::vector<Range> equal_groups(std::size_t count) const {
    std::vector<Range> groups;
    std::size_t begin = 0;
    for (std::size_t k = 1; k <= count && begin < size(); ++k) {
      const double limit = total() * static_cast<double>(k) / static_cast<double>(count);
      const std::size_t end = k == count ? size() : cut_at(limit);
      if (end > begin) groups.push_back({std::exchange(begin, end), end});
    }
    return groups;
  }

  // NumPy's default, with each row repeated as many times as it outweighs the lightest. It is
  // interpolated between two values of value_at(row). Every row must weigh something.
  template <class ValueAt>
  double quantile(double level, Range rows, const ValueAt& value_at) const {
    const double place = below(rows.begin) + level * (weight(rows) - lightest_);
    const std::size_t row = std::clamp(row_holding(place), rows.begin, rows.end - 1);
    const double onward = 1 - (below(row + 1) - place) / lightest_;
    const double lower = value_at(row);
    return onward > 0 && row + 1 < rows.end ? lower + onward * (value_at(row + 1) - lower) : lower;
  }

 private:
  double below(std::size_t row) const {
    return below_.data() ? below_[row] : static_cast<double>(row);
  }

  std::size_t row_holding(double place) const {
    if (!below_.data()) return std::min(static_cast<std::size_t>(place), size() - 1);
    const double* ends = below_.data() + 1;
    return std::upper_bound(ends, ends + size() - 1, place) - ends;
  }

  std::span<const Value> values_;
  Buffer<double> below_;  // The weight before each row, and then the total.
  double lightest_ = 1;
};

// The keys at which rows in any order part into `count` groups as Ranking::equal_groups has them,
// though some may be empty. Only the buckets that hold a cut are sorted. `weights` may be null.
std::vector<Key> cuts_of_equal_groups(std::span<const Key> keys, const double* weights,
                                      std::size_t count, Workers& workers);

}  // namespace concordant
