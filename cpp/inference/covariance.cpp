#include "inference/covariance.hpp"

#include "base/cpu.hpp"

namespace concordant {
namespace {

struct Products {
  double product = 0;
  double squared_gap = 0;

  Products& operator+=(const Products& other) {
    product += other.product;
    squared_gap += other.squared_gap;
    return *this;
  }
};

// Separate sums in fixed lanes vectorise, and round the same way with or without vectors.
Products sum_pair(const double* first, const double* second, Range units) {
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
  Products sums;
  for (std::size_t lane = 0; lane < kLanes; ++lane) sums += {products[lane], gaps[lane]};
  return sums;
}

}  // namespace

void fill_covariance(std::span<const double* const> influences, std::size_t units,
                     CovarianceOutput out, Workers& workers) {
  const std::size_t count = influences.size();
  double *covariance = out.covariance, *of_difference = out.of_difference;
  const auto fill_line = [&](std::size_t a, Workers& task_workers) {
    for (std::size_t b = 0; b <= a; ++b) {
      const auto sums = sum_over_chunks<Products>({0, units}, task_workers, [&](Range chunk) {
        return sum_pair(influences[a], influences[b], chunk);
      });
      covariance[a * count + b] = covariance[b * count + a] = sums.product;
      of_difference[a * count + b] = of_difference[b * count + a] = sums.squared_gap;
    }
  };
  for_each_or_share(count, 4, workers, [&](std::size_t a, Workers& task_workers, unsigned) {
    fill_line(a, task_workers);
  });
}

void fill_covariances(std::span<const double* const> influences, const SortedSample& sample,
                      CovarianceOutput out, Workers& workers) {
  const std::size_t size = influences.size() * influences.size();
  for_each_stratum(sample, workers, [&](std::size_t s, Range positions, Workers& task_workers) {
    std::vector<const double*> in_stratum;
    for (const double* each : influences) in_stratum.push_back(each + positions.begin);
    fill_covariance(in_stratum, positions.size(), out.from(s * size), task_workers);
  });
}

}  // namespace concordant
