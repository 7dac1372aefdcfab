// The intervals of ICI, E50 and E90.
//
// These distances are sizes of a fitted curve's departure from the diagonal, which noise can only
// raise. So an interval is the range of that size over the curves that the data do not rule out.
#pragma once

#include "calibration/distances.hpp"
#include "inference/intervals.hpp"

namespace concordant {

inline constexpr std::size_t kMostLevels = 200;
inline constexpr std::size_t kMostPoints = 7;

// An ObservedCurve as plain numbers. Places that are not used have no share.
struct CurveRecord {
  std::int64_t width = 0;  // Of its model; 0 without one.
  std::array<double, 3> knots{};
  Coefficients coefficients{};
  SquareMatrix covariance{};
  std::array<Level, kMostLevels> sketch{};
  std::array<RiskGroup, kMostPoints> points{};
};

CurveRecord record_of(const ObservedCurve& curve);

// `size` is what the curve rests on.
std::array<Interval, kDistances> distance_intervals(const CurveRecord& curve,
                                                    const Measured* distances, EffectiveSize size,
                                                    Intervals intervals);

}  // namespace concordant
