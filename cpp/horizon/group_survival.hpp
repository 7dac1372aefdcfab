// Kaplan-Meier survival at one horizon within a group of rows that keeps changing.
//
// An event of weight w, with Y at risk, adds log((Y - w) / Y) to log S: minus the integral of
// 1 / y from Y - w to Y. Over a stretch of time in which few leave, compared with those who stay,
// that is a short series in the moments of the events' places. Stretches form a binary tree, so a
// change or a query takes O(log n), and the series is cut off near the level of rounding.
#pragma once

#include <array>
#include <vector>

#include "sort/marks.hpp"

namespace concordant {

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

}  // namespace concordant
