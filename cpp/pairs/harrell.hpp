// Harrell's C without options, straight from the user's columns.
#pragma once

#include <span>

#include "pairs/moments.hpp"
#include "pairs/pair_counts.hpp"

namespace concordant {

struct HarrellSums {
  PairTotals<std::int64_t> totals;
  WholeMoments moments;
};

HarrellSums harrell(const Column& time, std::span<const Flag> event, const Column& score,
                    bool with_moments, Workers& workers);

WholeMoments row_moments(std::span<const std::int32_t> comparable, const std::int32_t* net,
                         Workers& workers);

}  // namespace concordant
