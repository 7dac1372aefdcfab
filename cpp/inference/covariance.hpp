// How several statistics of one sample vary together.
#pragma once

#include <span>

#include "timeline/sorted_sample.hpp"

namespace concordant {

// Square matrices. Taken from the covariance, the variance of a difference would cancel for near
// twins.
struct CovarianceOutput {
  double* covariance = nullptr;
  double* of_difference = nullptr;

  CovarianceOutput from(std::size_t entry) const {
    return {covariance + entry, of_difference + entry};
  }
};

// From each statistic's influence by unit.
void fill_covariance(std::span<const double* const> influences, std::size_t units,
                     CovarianceOutput out, Workers& workers);

// As fill_covariance for each stratum, from influences by position. The matrices follow one
// another.
void fill_covariances(std::span<const double* const> influences, const SortedSample& sample,
                      CovarianceOutput out, Workers& workers);

}  // namespace concordant
