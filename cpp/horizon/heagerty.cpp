#include "horizon/heagerty.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <vector>

#include "horizon/group_survival.hpp"

namespace concordant {
namespace {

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
