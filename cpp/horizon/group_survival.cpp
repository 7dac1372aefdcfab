#include "horizon/group_survival.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace concordant {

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

}  // namespace concordant
