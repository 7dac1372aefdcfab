// Quantiles of the standard normal distribution.
#pragma once

#include <algorithm>
#include <cmath>

namespace concordant {

// The value that has the weights `below` and `above`, both positive, on its two sides. These are
// the rational approximations of Wichura (1988), to seven digits.
inline double normal_quantile(double below, double above) {
  const double total = below + above;
  const double off_centre = (below - above) / (2 * total);
  if (std::abs(off_centre) <= 0.425) {
    const double r = 0.180625 - off_centre * off_centre;
    return off_centre *
           (((59.109374720 * r + 159.29113202) * r + 50.434271938) * r + 3.3871327179) /
           (((67.187563600 * r + 78.757757664) * r + 17.895169469) * r + 1);
  }
  const double depth = std::sqrt(-std::log(std::min(below, above) / total));
  const double r = depth - (depth <= 5 ? 1.6 : 5);
  const double size =
      depth <= 5 ? (((0.17023821103 * r + 1.3067284816) * r + 2.7568153900) * r + 1.4234372777) /
                       ((0.12021132975 * r + 0.73700164250) * r + 1)
                 : (((0.017337203997 * r + 0.42868294337) * r + 3.0812263860) * r + 6.6579051150) /
                       ((0.012258202635 * r + 0.24197894225) * r + 1);
  return std::copysign(size, off_centre);
}

}  // namespace concordant
