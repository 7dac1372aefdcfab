// Harrell's C without options, straight from the user's columns.
#pragma once

#include <span>

#include "pairs/by_score.hpp"

namespace concordant {

StratumSums<std::int64_t> harrell(const Column& time, std::span<const Flag> event,
                                  const Column& score, bool with_moments, Workers& workers);

WholeMoments row_moments(std::span<const std::int32_t> comparable, const std::int32_t* net,
                         Workers& workers);

}  // namespace concordant
