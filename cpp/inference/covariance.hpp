// How several statistics of one sample vary together.
#pragma once

#include <span>

#include "base/workers.hpp"

namespace concordant {

// From each statistic's influence by unit, fills two square matrices: the covariance, and the
// variance of each difference. Taken from the covariance, that would cancel for near twins.
void fill_covariance(std::span<const double* const> influences, std::size_t units,
                     double* covariance, double* of_difference, Workers& workers);

}  // namespace concordant
