// Tied events can be taken one at a time, as their factors telescope. So a group's survival is a
// running product over its rows, and neighbouring groups, which share most rows, advance together
// in vector lanes.
#include "curves/group_survival.hpp"

#include <algorithm>

#include "base/cpu.hpp"

namespace concordant {
namespace {

constexpr std::size_t kGroups = 32;
// Dividing is slow, and this many factors below 2^31 still fit in a double.
constexpr std::size_t kFactorsPerDivision = 32;

class Lanes {
 public:
  Lanes(RankRanges groups, Range which) {
    for (std::size_t lane = 0; lane < kGroups; ++lane) {
      const std::size_t g = std::min(which.begin + lane, which.end - 1);
      low_[lane] = groups.lows[g];
      high_[lane] = groups.highs[g];
      at_risk_[lane] = groups.sizes[g];
      survival_[lane] = numerator_[lane] = denominator_[lane] = 1;
    }
  }

  Row lowest() const { return static_cast<Row>(*std::min_element(low_, low_ + kGroups)); }
  Row highest() const { return static_cast<Row>(*std::max_element(high_, high_ + kGroups)); }

  CONCORDANT_INLINE void censor(double rank) {
    for (std::size_t lane = 0; lane < kGroups; ++lane)
      at_risk_[lane] -= holds(lane, rank) ? 1.0 : 0.0;
  }

  CONCORDANT_INLINE void fail(double rank) {
    for (std::size_t lane = 0; lane < kGroups; ++lane) {
      const double member = holds(lane, rank) ? 1.0 : 0.0;
      const double before = at_risk_[lane];
      at_risk_[lane] = before - member;
      // Outside the group both get the same factor, which must not be zero.
      const double factor = before < 1 ? 1.0 : before;
      denominator_[lane] *= factor;
      numerator_[lane] *= factor - member;
    }
    if (++factors_ % kFactorsPerDivision == 0) divide();
  }

  CONCORDANT_INLINE const double* divide() {
    for (std::size_t lane = 0; lane < kGroups; ++lane) {
      survival_[lane] *= numerator_[lane] / denominator_[lane];
      numerator_[lane] = denominator_[lane] = 1;
    }
    return survival_;
  }

 private:
  CONCORDANT_INLINE bool holds(std::size_t lane, double rank) const {
    return (low_[lane] <= rank) & (rank < high_[lane]);
  }

  double low_[kGroups];
  double high_[kGroups];
  double at_risk_[kGroups];
  double numerator_[kGroups];
  double denominator_[kGroups];
  double survival_[kGroups];
  std::size_t factors_ = 0;
};

CONCORDANT_INLINE void advance(EndedRows rows, RankRanges groups, Range which, double* survival) {
  Lanes lanes(groups, which);
  const Row lowest = lanes.lowest();
  const Row span = lanes.highest() - lowest;
  for (std::size_t begin = 0; begin < rows.marker_rank.size(); begin += kBatch) {
    // Rows in none of the groups are sifted out without a branch.
    std::size_t members[kBatch];
    std::size_t count = 0;
    for (std::size_t i = begin, end = std::min(begin + kBatch, rows.marker_rank.size()); i < end;
         ++i) {
      members[count] = i;
      count += rows.marker_rank[i] - lowest < span;
    }
    for (const std::size_t i : std::span(members, count)) {
      if (rows.event[i]) {
        lanes.fail(rows.marker_rank[i]);
      } else {
        lanes.censor(rows.marker_rank[i]);
      }
    }
  }
  std::copy_n(lanes.divide(), which.size(), survival + which.begin);
}

}  // namespace

void group_survival(EndedRows rows, RankRanges groups, double* survival, Workers& workers) {
  const std::size_t count = groups.lows.size();
  workers.for_each((count + kGroups - 1) / kGroups, [&](std::size_t task, unsigned) {
    const Range which{task * kGroups, std::min(count, (task + 1) * kGroups)};
    vectorised([&] { advance(rows, groups, which, survival); });
  });
}

}  // namespace concordant
