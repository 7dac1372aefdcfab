// A fast multipole method in one dimension. The pair term is smooth over any interval that is
// narrow, or no wider than its distance from the other score, so there its scores can be replaced
// by a few Chebyshev points. The tree of intervals follows the data: outliers cost next to nothing.
#include "models/cpe_smoothed_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numbers>

namespace concordant {
namespace {

constexpr std::size_t kPoints = 16;
using Points = std::array<double, kPoints>;

SmoothedSums pair_term(double gap, double bandwidth) {
  const double z = gap / bandwidth;
  const double certainty = std::erf(z / std::numbers::sqrt2);
  const double lead = std::tanh(gap / 2);
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const double excess = certainty * lead / 2;
  return {excess, excess * excess, certainty * (1 - lead * lead) / 4 + lead / bandwidth * density};
}

// Lagrange interpolation on Chebyshev points in [0, 1].
class Interpolation {
 public:
  Interpolation() {
    for (std::size_t p = 0; p < kPoints; ++p) {
      nodes_[p] = (1 - std::cos(std::numbers::pi * (static_cast<double>(p) + 0.5) / kPoints)) / 2;
      scales_[p] = 1;
    }
    Points at_own_node;
    for (std::size_t p = 0; p < kPoints; ++p) at_own_node[p] = weights(nodes_[p])[p];
    for (std::size_t p = 0; p < kPoints; ++p) scales_[p] = 1 / at_own_node[p];
  }

  double node(std::size_t p) const { return nodes_[p]; }

  Points weights(double x) const {
    Points result = scales_;
    double below = 1;
    double above = 1;
    for (std::size_t p = 0, q = kPoints - 1; p < kPoints; ++p, --q) {
      result[p] *= below;
      result[q] *= above;
      below *= x - nodes_[p];
      above *= x - nodes_[q];
    }
    return result;
  }

 private:
  Points nodes_;
  Points scales_;
};

// An interval of scores and the points that stand for them: the scores themselves if few enough.
struct Box {
  Range levels;
  double first = 0;
  double width = 0;
  Box* halves[2] = {};
  Points offsets = {};  // From `first`, which keeps gaps precise far from zero.
  Points masses = {};
  std::array<SmoothedSums, kPoints> sums = {};

  bool exact() const { return levels.size() <= kPoints; }
  std::size_t points() const { return std::min(levels.size(), kPoints); }
};

class Multipole {
 public:
  Multipole(Levels levels, double bandwidth, SmoothedSums* sums, Workers& workers)
      : levels_(levels),
        bandwidth_(bandwidth),
        narrow_(2 * std::min(bandwidth, 1.0)),
        sums_(sums),
        workers_(workers) {}

  void run() {
    Box& root = build({0, levels_.values.size()});
    interact_within(root);
    hand_down(root);
  }

 private:
  // Visits what a box stands for directly, as (weights of its points, mass, sums).
  template <class Visit>
  void for_each_member(const Box& box, const Visit& visit) {
    workers_.poll();
    if (!box.halves[0]) {
      for (std::size_t i = box.levels.begin; i < box.levels.end; ++i) {
        const double x = (levels_.values[i] - box.first) / box.width;
        visit(interpolation_.weights(x), levels_.counts[i], sums_[i]);
      }
      return;
    }
    for (Box* half : box.halves) {
      for (std::size_t p = 0; p < half->points(); ++p) {
        const double x = (half->first - box.first + half->offsets[p]) / box.width;
        visit(interpolation_.weights(x), half->masses[p], half->sums[p]);
      }
    }
  }

  Box& build(Range range) {
    const auto values = levels_.values.subspan(range.begin, range.size());
    Box& box = boxes_.emplace_back(Box{range, values.front(), values.back() - values.front()});
    if (box.exact()) {
      for (std::size_t p = 0; p < box.points(); ++p) {
        box.offsets[p] = values[p] - box.first;
        box.masses[p] = levels_.counts[range.begin + p];
      }
      return box;
    }
    if (box.width > narrow_) {
      const auto middle = std::upper_bound(values.begin(), values.end(), box.first + box.width / 2);
      const std::size_t split = range.begin + static_cast<std::size_t>(middle - values.begin());
      box.halves[0] = &build({range.begin, split});
      box.halves[1] = &build({split, range.end});
    }
    for (std::size_t p = 0; p < kPoints; ++p) box.offsets[p] = box.width * interpolation_.node(p);
    for_each_member(box, [&](const Points& weights, double mass, SmoothedSums&) {
      for (std::size_t p = 0; p < kPoints; ++p) box.masses[p] += weights[p] * mass;
    });
    return box;
  }

  void add_pair(Box& low, std::size_t p, Box& high, std::size_t q) const {
    const double gap = high.first - low.first + (high.offsets[q] - low.offsets[p]);
    SmoothedSums term = pair_term(gap, bandwidth_);
    high.sums[q].add(term, low.masses[p]);
    term.slope = -term.slope;
    low.sums[p].add(term, high.masses[q]);
  }

  void interact_within(Box& box) {
    if (box.halves[0]) {
      for (Box* half : box.halves) interact_within(*half);
      return interact(*box.halves[0], *box.halves[1]);
    }
    for (std::size_t q = 0; q < box.points(); ++q) {
      for (std::size_t p = 0; p < q; ++p) add_pair(box, p, box, q);
    }
  }

  void interact(Box& low, Box& high) {
    workers_.poll();
    const double distance = high.first - (low.first + low.width);
    const auto too_wide = [&](const Box& box) { return box.halves[0] && box.width > distance; };
    if (too_wide(low) && (!too_wide(high) || low.width > high.width)) {
      for (Box* half : low.halves) interact(*half, high);
    } else if (too_wide(high)) {
      for (Box* half : high.halves) interact(low, *half);
    } else {
      for (std::size_t q = 0; q < high.points(); ++q) {
        for (std::size_t p = 0; p < low.points(); ++p) add_pair(low, p, high, q);
      }
    }
  }

  void hand_down(const Box& box) {
    if (box.exact()) {
      std::copy_n(box.sums.begin(), box.points(), sums_ + box.levels.begin);
      return;
    }
    for_each_member(box, [&](const Points& weights, double, SmoothedSums& sums) {
      SmoothedSums total = sums;
      for (std::size_t p = 0; p < kPoints; ++p) total.add(box.sums[p], weights[p]);
      sums = total;
    });
    for (const Box* half : box.halves) {
      if (half) hand_down(*half);
    }
  }

  Levels levels_;
  double bandwidth_;
  double narrow_;
  SmoothedSums* sums_;
  Workers& workers_;
  Interpolation interpolation_;
  std::deque<Box> boxes_;
};

}  // namespace

void smoothed_sums(Levels levels, double bandwidth, SmoothedSums* sums, Workers& workers) {
  std::fill_n(sums, levels.values.size(), SmoothedSums{});
  if (!levels.values.empty()) Multipole(levels, bandwidth, sums, workers).run();
}

void smoothed_sums_pairwise(Levels levels, double bandwidth, SmoothedSums* sums, Workers& workers) {
  workers.for_each(levels.values.size(), [&](std::size_t i, unsigned) {
    SmoothedSums total;
    for (std::size_t j = 0; j < levels.values.size(); ++j) {
      total.add(pair_term(levels.values[i] - levels.values[j], bandwidth), levels.counts[j]);
    }
    sums[i] = total;
  });
}

}  // namespace concordant
