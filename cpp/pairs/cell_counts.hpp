// Harrell's C from a table of time by score. For months and score bands it more than halves the
// time.
#pragma once

#include <optional>

#include "pairs/harrell.hpp"

namespace concordant {

// Nothing if the table would have more cells than there are rows.
std::optional<HarrellSums> harrell_by_cells(const Column& time, std::span<const Flag> event,
                                            const Column& score, Workers& workers);

}  // namespace concordant
