// How several statistics of one sample vary together.
#pragma once

#include <span>

#include "sample/sorted_sample.hpp"

namespace concordant {

// From each statistic's influence by unit, fills two square matrices: the covariance, and the
// variance of each difference. Taken from the covariance, that would cancel for near twins.
void fill_covariance(std::span<const double* const> influences, std::size_t units,
                     double* covariance, double* of_difference, Workers& workers);

// The same for each stratum, from influences by position. The matrices follow one another.
void fill_covariances(std::span<const double* const> influences, const SortedSample& sample,
                      double* covariance, double* of_difference, Workers& workers);

}  // namespace concordant
