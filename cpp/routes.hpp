// Which way a statistic is computed. Every short cut and every threshold for one is in routes.cpp.
//
// All routes give the same counts, and other numbers to rounding. Tests can force each route, and
// see which were taken.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace concordant {

enum class Route {
  kGeneral,         // No short cut: the rows are sorted, and their pairs counted in two rounds.
  kBareColumns,     // Harrell's C without options. The score travels through the sort of the times.
  kEventTimeTable,  // The same from a life table that is cut at the events' times alone.
  kLifeTable,       // Few distinct times: the rows are never sorted by time.
  kCountingSort,    // Few distinct times, but single rows are needed: they are sorted by counting.
  kEachPair,        // So few rows that every pair is visited.
  kOneRound,        // Rows that fit in cache: one tree over all their ranks.
  kLookUp,          // Rows that outlive all of a few events are looked up among those.
  kPeriodSweep,     // All periods share one sweep.
};

// What the choice depends on.
struct SampleTraits {
  bool has_sampling_weights, has_counts, has_strata, has_entry, has_competing, has_clusters;
  bool has_censoring_model;  // By covariates or groups, and not by a curve.
  bool is_still_columns;     // It is neither sorted yet nor derived from another sample.
};

// The most distinct times, over all strata, that a route with a table may have. 0 rules it out.
std::size_t most_times_in_table(std::size_t rows, bool of_events_only);

// The rows of a cell must be independent, and alike but for one weight and their predictions.
bool may_use_life_table(const SampleTraits& sample);
// `needs_rows` says that influences are wanted, or that rows have weights of their own for
// censoring.
bool may_count_pairs_from_table(const SampleTraits& sample, bool needs_rows);
bool may_count_bare_columns(const SampleTraits& sample, bool needs_rows);
bool may_sum_horizons_from_table(const SampleTraits& sample, bool needs_rows);
bool table_has_room_for(std::size_t sums);

// The functions below also record the route that they choose.
bool takes_bare_columns();
bool takes_counting_sort();
Route route_for_pairs(std::size_t rows, std::size_t rows_in_cache);
bool takes_look_up(std::size_t events, std::size_t later_rows);
// The rows that outlast a period are summed as a whole, so none may have a part of its own.
bool takes_period_sweep(bool needs_rows);

void record_route(Route route);

// For tests. A forced route is taken wherever it can be, whatever the size, and no other short cut.
void force_route(std::optional<Route> route);
std::vector<Route> routes_taken();  // Since the last call.

}  // namespace concordant
