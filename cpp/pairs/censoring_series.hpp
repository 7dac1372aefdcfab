// Uno's weights under a Cox model for censoring, as a sum of terms that each split by row.
//
// Partner j of an event at baseline hazard H weighs exp(H e_j), the sum of H^k e_j^k / k!. All
// terms are positive, and H e_j is at most the partner's own cumulative hazard, which is seldom
// above log n. So a few dozen terms give every pair's weight to kTolerance.
#pragma once

#include <algorithm>
#include <cmath>

#include "sample/censoring_weights.hpp"

namespace concordant {

class CensoringSeries {
 public:
  static constexpr double kTolerance = 1e-9;

  // For the events at the positions `counted`, and their partners up to before `end`.
  CensoringSeries(const Timeline& sample, const Ipcw& model, Range counted, std::size_t end)
      : model_(model), counted_(counted) {
    const double last_hazard = model.hazard_before[counted.end - 1];
    for (std::size_t p = counted.begin; p < end; ++p) {
      const double hazard = std::min(model.hazard_before[p], last_hazard) * model.hazard_ratio[p];
      if (sample.weight(p) > 0) largest_ = std::max(largest_, hazard);
    }
  }

  // Calls visit(first position, event's factor, partner's factor), the factors being functions of
  // the position.
  template <class Visit>
  void for_each_term(const Visit& visit) const {
    const Ipcw model = model_;
    visit(
        counted_.begin, [=](std::size_t p) { return model.inverse[p]; },
        [](std::size_t) { return 1.0; });
    double log_factorial = 0;
    for (int k = 1; largest_ > 0; ++k) {
      log_factorial += std::log(k);
      // The share of the heaviest pair's weight from this term on, by a geometric bound.
      const double share = std::exp(k * std::log(largest_) - log_factorial - largest_);
      if (k > largest_ && share < kTolerance * (1 - largest_ / (k + 1))) return;
      visit_stretches(k, std::exp(log_factorial / k), visit);
    }
  }

 private:
  // Powers of H would overflow, so H is taken relative to the middle of a stretch of time within
  // which they do not. One stretch is nearly always enough.
  template <class Visit>
  void visit_stretches(int k, double root_of_factorial, const Visit& visit) const {
    const Ipcw model = model_;
    const double* hazards = model.hazard_before;
    const double widest = std::exp2(std::min(1500.0 / k, 500.0));
    const auto first_above = [&](double hazard) -> std::size_t {
      return std::upper_bound(hazards + counted_.begin, hazards + counted_.end, hazard) - hazards;
    };
    for (std::size_t first = first_above(0); first < counted_.end;) {
      const std::size_t last = first_above(hazards[first] * widest);
      const double middle = std::sqrt(hazards[first]) * std::sqrt(hazards[last - 1]);
      const double cap = largest_ / hazards[first];  // Only rows without weight lie above it.
      const auto of_event = [=](std::size_t p) {
        return p < last ? model.inverse[p] * power(hazards[p] / middle, k) : 0;
      };
      const auto of_partner = [=, scale = middle / root_of_factorial](std::size_t p) {
        return power(std::min(model.hazard_ratio[p], cap) * scale, k);
      };
      visit(first, of_event, of_partner);
      first = last;
    }
  }

  static double power(double base, int exponent) {
    double result = exponent & 1 ? base : 1;
    while (exponent >>= 1) {
      base *= base;
      if (exponent & 1) result *= base;
    }
    return result;
  }

  Ipcw model_;
  Range counted_;
  double largest_ = 0;
};

}  // namespace concordant
