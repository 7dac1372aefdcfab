#include "horizon/heagerty.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <vector>

#include "sort/marks.hpp"

namespace concordant {
namespace {

// Kaplan-Meier survival at one horizon within a group of rows that keeps changing.
//
// An event of weight w, with Y at risk, adds log((Y - w) / Y) to log S: minus the integral of
// 1 / y from Y - w to Y. Over a stretch of time in which few leave, compared with those who stay,
// that is a short series in the moments of the events' places. Stretches form a binary tree, so a
// change or a query takes O(log n), and the series is cut off near the level of rounding.

class GroupSurvival {
 public:
  // Positions below `ended` leave by the horizon. The group starts out empty.
  GroupSurvival(const Mark* marks, std::size_t ended);

  // Weights are whole numbers below 2^31; a negative one takes a row out again.
  void add(std::size_t position, double weight);

  double survival();

 private:
  static constexpr std::size_t kRowsPerLeaf = 32;
  static constexpr std::size_t kMoments = 8;
  static constexpr double kStayPerLeaver = 16;
  using Moments = std::array<double, kMoments>;

  struct Product {
    double exact = 1;
    double log = 0;
  };

  void multiply(std::size_t node, double staying, Product& product);
  double leaf_factor(std::size_t leaf, double staying) const;
  const Moments& moments(std::size_t node);

  const Mark* marks_;
  std::size_t ended_;
  std::size_t leaves_;
  double outliving_ = 0;
  std::vector<double> weights_;  // By position.
  // By node; the children of node i are 2i, which is earlier, and 2i + 1.
  std::vector<double> totals_;
  std::vector<char> stale_;
  std::vector<Moments> moments_;  // About the middle of the node's weight.
};

GroupSurvival::GroupSurvival(const Mark* marks, std::size_t ended)
    : marks_(marks),
      ended_(ended),
      leaves_(std::bit_ceil(ended / kRowsPerLeaf + 1)),
      weights_(ended),
      totals_(2 * leaves_),
      stale_(2 * leaves_),
      moments_(2 * leaves_) {}

void GroupSurvival::add(std::size_t position, double weight) {
  if (position >= ended_) {
    outliving_ += weight;
    return;
  }
  weights_[position] += weight;
  for (std::size_t node = leaves_ + position / kRowsPerLeaf; node > 0; node /= 2) {
    totals_[node] += weight;
    stale_[node] = true;
  }
}

double GroupSurvival::survival() {
  Product product;
  multiply(1, outliving_, product);
  return product.exact * std::exp(product.log);
}

// `staying` is the weight that outlasts the node.
void GroupSurvival::multiply(std::size_t node, double staying, Product& product) {
  const double total = totals_[node];
  if (total == 0) return;
  if (total * kStayPerLeaver <= staying) {
    const Moments& of_node = moments(node);
    const double inverse = 1 / (staying + total / 2);
    double series = 0;
    for (std::size_t k = kMoments; k-- > 0;) series = of_node[k] - series * inverse;
    product.log -= series * inverse;
  } else if (node >= leaves_) {
    product.exact *= leaf_factor(node - leaves_, staying);
  } else {
    multiply(2 * node, staying + totals_[2 * node + 1], product);
    multiply(2 * node + 1, staying, product);
  }
}

// Tied events can be taken one at a time, as their factors telescope. A leaf's worth of factors
// below 2^31 fits in a double, so one division is enough.
double GroupSurvival::leaf_factor(std::size_t leaf, double staying) const {
  double numerator = 1, denominator = 1;
  const std::size_t begin = leaf * kRowsPerLeaf;
  for (std::size_t p = std::min(begin + kRowsPerLeaf, ended_); p-- > begin;) {
    staying += weights_[p];
    const double at_risk = std::max(staying, 1.0);
    numerator *= at_risk - weights_[p] * is_event(marks_[p]);
    denominator *= at_risk;
  }
  return numerator / denominator;
}

const GroupSurvival::Moments& GroupSurvival::moments(std::size_t node) {
  if (!stale_[node]) return moments_[node];
  stale_[node] = false;
  Moments sums{};
  if (node >= leaves_) {
    const std::size_t begin = (node - leaves_) * kRowsPerLeaf;
    double high = totals_[node] / 2;
    for (std::size_t p = begin; p < std::min(begin + kRowsPerLeaf, ended_); ++p) {
      const double low = high - weights_[p];
      double high_power = is_event(marks_[p]), low_power = high_power;
      for (double& sum : sums) sum += (high_power *= high) - (low_power *= low);
      high = low;
    }
    for (std::size_t k = 0; k < kMoments; ++k) sums[k] *= 1.0 / static_cast<double>(k + 1);
    return moments_[node] = sums;
  }
  // Pascal's triangle moves each child's moments to the parent's middle.
  Moments early = moments(2 * node), late = moments(2 * node + 1);
  const double up = totals_[2 * node + 1] / 2, down = -totals_[2 * node] / 2;
  for (std::size_t pass = 1; pass < kMoments; ++pass) {
    for (std::size_t k = kMoments - 1; k >= pass; --k) {
      early[k] += up * early[k - 1];
      late[k] += down * late[k - 1];
    }
  }
  for (std::size_t k = 0; k < kMoments; ++k) sums[k] = early[k] + late[k];
  return moments_[node] = sums;
}

struct Levels {
  Levels(const SortedSample& sample, MarkerOrder order) {
    double weight = 0;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      if (order.opens_level(i)) {
        first.push_back(i);
        below.push_back(weight);
      }
      weight += sample.weight(order.positions[i]);
    }
    first.push_back(sample.size());
    below.push_back(weight);
  }

  std::size_t count() const { return first.size() - 1; }
  double size(std::size_t level) const { return below[level + 1] - below[level]; }
  double mid_rank(std::size_t level) const { return (below[level] + below[level + 1]) / 2; }

  std::vector<std::size_t> first;  // In the marker's order.
  std::vector<double> below;       // Weight.
};

// The levels around `level` of which is_near(other) holds. The last answer is a good start.
template <class IsNear>
Range widen(Range window, std::size_t level, std::size_t levels, const IsNear& is_near) {
  window = {std::min(window.begin, level), std::max(window.end, level + 1)};
  while (window.begin < level && !is_near(window.begin)) ++window.begin;
  while (window.begin > 0 && is_near(window.begin - 1)) --window.begin;
  while (window.end > level + 1 && !is_near(window.end - 1)) --window.end;
  while (window.end < levels && is_near(window.end)) ++window.end;
  return window;
}

Range group_of(std::size_t level, Range previous, const Levels& levels, const std::uint64_t* values,
               HeagertyRequest request) {
  if (request.estimator == Estimator::kBayes) return {level, levels.count()};
  const double total = levels.below.back();
  if (request.estimator == Estimator::kRankNeighbours) {
    return widen(previous, level, levels.count(), [&](std::size_t other) {
      return std::abs(levels.mid_rank(other) - levels.mid_rank(level)) < total * request.span;
    });
  }
  // Gaps are rounded just as survivalROC rounds them, which on a decimal grid decides who is in.
  const auto gap = [&](std::size_t other) {
    return std::abs(std::bit_cast<double>(values[levels.first[other]]) -
                    std::bit_cast<double>(values[levels.first[level]]));
  };
  const double rank =
      std::min(levels.below[level] + std::floor(total * request.span + 0.5), total - 1);
  const auto reached = std::upper_bound(levels.below.begin(), levels.below.end(), rank);
  const double radius = gap(reached - levels.below.begin() - 1);
  return widen(previous, level, levels.count(),
               [&](std::size_t other) { return gap(other) <= radius; });
}

std::vector<double> survival_by_level(const SortedSample& sample, MarkerOrder order,
                                      const Levels& levels, const std::uint64_t* values,
                                      HeagertyRequest request, Workers& workers) {
  // A group's survival depends on its rows alone, so the cut into tasks cannot change a result.
  constexpr std::size_t kLevelsPerRound = 1 << 14;
  struct Cursor {
    std::unique_ptr<GroupSurvival> group;
    Range levels;
  };
  std::vector<double> survival(levels.count());
  PerWorker<Cursor> cursors(workers);
  const std::size_t tasks = (levels.count() + kLevelsPerRound - 1) / kLevelsPerRound;
  workers.for_each(tasks, [&](std::size_t task, unsigned worker) {
    auto& [group, held] = cursors[worker];
    const std::size_t first = task * kLevelsPerRound;
    if (!group) {
      group = std::make_unique<GroupSurvival>(sample.marks, request.ended);
      held = {first, first};
    }
    const auto add = [&, tree = group.get()](std::size_t level, double sign) {
      for (std::size_t i = levels.first[level]; i < levels.first[level + 1]; ++i) {
        tree->add(order.positions[i], sign * sample.weight(order.positions[i]));
      }
    };
    for (std::size_t level = first; level < std::min(first + kLevelsPerRound, levels.count());
         ++level) {
      if (levels.size(level) == 0 && request.estimator != Estimator::kBayes) continue;
      const Range wanted = group_of(level, held, levels, values, request);
      while (held.end < wanted.end) add(held.end++, 1);
      while (held.begin > wanted.begin) add(--held.begin, 1);
      while (held.end > wanted.end) add(--held.end, -1);
      while (held.begin < wanted.begin) add(held.begin++, -1);
      survival[level] = group->survival();
    }
  });
  return survival;
}

}  // namespace

HeagertyArea fill_heagerty_curve(const SortedSample& sample, MarkerOrder order,
                                 const std::uint64_t* values, HeagertyRequest request, RocTable out,
                                 Workers& workers) {
  const Levels levels(sample, order);
  const std::vector<double> survival =
      survival_by_level(sample, order, levels, values, request, workers);

  // The weight of cases and of controls among the positives.
  const std::size_t count = levels.count();
  double cases = 0, controls = 0;
  out.sensitivity[count] = out.specificity[count] = 0;
  for (std::size_t level = count; level-- > 0;) {
    if (request.estimator == Estimator::kBayes) {
      const double positives = levels.below.back() - levels.below[level];
      cases = positives * (1 - survival[level]);
      controls = positives * survival[level];
    } else {
      cases += levels.size(level) * (1 - survival[level]);
      controls += levels.size(level) * survival[level];
    }
    out.thresholds[level + 1] = values[levels.first[level]];
    out.sensitivity[level] = cases;
    out.specificity[level] = controls;
  }

  // Trapezoids in threshold order, in which a backward step subtracts.
  Sum area;
  for (std::size_t cut = 0; cut <= count; ++cut) {
    out.sensitivity[cut] /= cases;
    out.specificity[cut] = 1 - out.specificity[cut] / controls;
    if (cut == 0) continue;
    area += (out.specificity[cut] - out.specificity[cut - 1]) *
            (out.sensitivity[cut] + out.sensitivity[cut - 1]) / 2;
  }
  return {area.value(), cases / (cases + controls)};
}

}  // namespace concordant
