// Pseudo-values of the cumulative incidence: n F - (n - 1) F(without the row), exactly.
//
// Under weights a row loses as much as the lightest row weighs. Equal weights then change nothing,
// and whole ones act as repeated rows.
#pragma once

#include "timeline/sorted_sample.hpp"

namespace concordant {

// By position, for a sample with one stratum and no entry. Those before `passed` leave by the
// horizon.
void fill_pseudo_values(const SortedSample& sample, std::size_t passed, double* values);

}  // namespace concordant
