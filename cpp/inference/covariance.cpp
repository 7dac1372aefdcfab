#include "inference/covariance.hpp"

#include "base/cpu.hpp"

namespace concordant {
namespace {

struct PairSums {
  double product = 0;
  double squared_gap = 0;

  PairSums& operator+=(const PairSums& other) {
    product += other.product;
    squared_gap += other.squared_gap;
    return *this;
  }
};

// Separate sums in fixed lanes vectorise, and round the same way with or without vectors.
PairSums sum_pair(const double* first, const double* second, Range units) {
  constexpr std::size_t kLanes = 8;
  double products[kLanes] = {};
  double gaps[kLanes] = {};
  const auto add = [&](std::size_t i, std::size_t lane) {
    products[lane] += first[i] * second[i];
    gaps[lane] += (first[i] - second[i]) * (first[i] - second[i]);
  };
  vectorised([&] {
    std::size_t i = units.begin;
    for (; i + kLanes <= units.end; i += kLanes) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) add(i + lane, lane);
    }
    for (; i < units.end; ++i) add(i, 0);
  });
  PairSums sums;
  for (std::size_t lane = 0; lane < kLanes; ++lane) sums += {products[lane], gaps[lane]};
  return sums;
}

}  // namespace

void fill_covariance(std::span<const double* const> influences, std::size_t units,
                     double* covariance, double* of_difference, Workers& workers) {
  const std::size_t count = influences.size();
  const auto fill_line = [&](std::size_t a, Workers& team) {
    for (std::size_t b = 0; b <= a; ++b) {
      const auto sums = sum_over_chunks<PairSums>({0, units}, team, [&](Range chunk) {
        return sum_pair(influences[a], influences[b], chunk);
      });
      covariance[a * count + b] = covariance[b * count + a] = sums.product;
      of_difference[a * count + b] = of_difference[b * count + a] = sums.squared_gap;
    }
  };
  for_each_or_share(count, 4, workers,
                    [&](std::size_t a, Workers& team, unsigned) { fill_line(a, team); });
}

void fill_covariances(std::span<const double* const> influences, const SortedSample& sample,
                      double* covariance, double* of_difference, Workers& workers) {
  const std::size_t size = influences.size() * influences.size();
  for_each_stratum(sample, workers, [&](std::size_t s, Range positions, Workers& team) {
    std::vector<const double*> own;
    for (const double* each : influences) own.push_back(each + positions.begin);
    fill_covariance(own, positions.size(), covariance + s * size, of_difference + s * size, team);
  });
}

}  // namespace concordant
