// One index for several models: the combination of their normal scores that best predicts
// censoring. It is one Newton step of a Cox model for censoring, from no effect.
#pragma once

#include "horizon/markers.hpp"

namespace concordant {

// The index of each of the stratum's positions, as the key of a double, for censoring before the
// position `reached`. It is 0 throughout if the markers tell nothing of that.
Buffer<Key> censoring_index(const Timeline& sample, Range stratum,
                            std::span<const SortedMarker* const> markers, std::size_t reached,
                            Workers& workers);

}  // namespace concordant
