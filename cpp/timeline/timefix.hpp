// R's rule for times that differ only by rounding.
#pragma once

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

// Neighbours among the distinct finite times merge if their gap is at most 2^-26 times their mean
// size, or times `unit` if that is more. Merges chain, and a run takes its smallest value. Writes
// each row's time as number_bits.
void merge_close_times(const Column& time, double unit, std::uint64_t* merged, Workers& workers);

}  // namespace concordant
