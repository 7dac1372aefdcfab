// Concordance under scikit-survival's conventions, for a sample without options.
#pragma once

#include "concordance/pair_options.hpp"

namespace concordant {

template <class Count>
struct TolerantCounts {
  Count concordant, discordant, tied;
};

struct TolerantConcordance {
  TolerantCounts<std::int64_t> plain;  // Of all events.
  TolerantCounts<double> weighted;     // With a supplied curve, by Uno's weights up to tau.
  std::int64_t shared_times;
};

// Scores that differ by at most `tolerance` tie; see count_near_ties for `single`.
TolerantConcordance count_with_tolerance(const Sample& sample, Key tau,
                                         std::span<const double> score, double tolerance,
                                         bool single, Workers& workers);

// The time of the first event up to `limit` to which the supplied curve gives no weight.
std::optional<Key> find_event_without_weight(const Sample& sample, Key limit, Workers& workers);

}  // namespace concordant
