#include "routes.hpp"

#include <atomic>
#include <limits>

namespace concordant {
namespace {

// Below or beyond these, a short cut does not pay.
constexpr std::size_t kFewestRowsForLifeTable = 2048;
constexpr std::size_t kFewestRowsForEventTimeTable = 256;
constexpr std::size_t kFewestRowsForEachTime = 4;
constexpr std::size_t kMostSumsInTable = 1 << 19;
constexpr std::size_t kMostRowsForEachPair = 48;
constexpr std::size_t kMostEventsForLookUp = 1 << 16;  // The events' tables then stay in cache.
constexpr std::size_t kLaterRowsForEachEvent = 4;
constexpr std::size_t kFewestLaterRows = 256;

constexpr int kNotForced = -1;
std::atomic<int> forced{kNotForced};
std::atomic<unsigned> taken{0};  // A bit for each route.

bool is_forced(Route route) { return forced == static_cast<int>(route); }
bool is_chosen(Route route, bool pays) { return forced == kNotForced ? pays : is_forced(route); }

bool takes(Route route, bool pays) {
  if (!is_chosen(route, pays)) return false;
  record_route(route);
  return true;
}

}  // namespace

std::size_t most_times_in_table(std::size_t rows, bool of_events_only) {
  if (forced != kNotForced) {
    const bool is_wanted = of_events_only
                               ? is_forced(Route::kEventTimeTable)
                               : is_forced(Route::kLifeTable) || is_forced(Route::kCountingSort);
    return is_wanted && rows > 0 ? std::numeric_limits<int>::max() : 0;
  }
  const std::size_t fewest =
      of_events_only ? kFewestRowsForEventTimeTable : kFewestRowsForLifeTable;
  return rows < fewest ? 0 : rows / kFewestRowsForEachTime;
}

bool may_use_life_table(const SampleTraits& sample) {
  const bool has_two_weights = sample.has_counts && sample.has_sampling_weights;
  return is_chosen(Route::kLifeTable, true) && !has_two_weights && !sample.has_clusters &&
         !sample.has_censoring_model;
}

bool may_count_pairs_from_table(const SampleTraits& sample, bool needs_rows) {
  return !needs_rows && !sample.has_competing;
}

bool may_count_bare_columns(const SampleTraits& sample, bool needs_rows) {
  const bool has_options = sample.has_sampling_weights || sample.has_counts || sample.has_strata ||
                           sample.has_entry || sample.has_competing || sample.has_clusters;
  return sample.is_still_columns && !has_options && !needs_rows;
}

// With entry, who is a control depends on both ends of a row.
bool may_sum_horizons_from_table(const SampleTraits& sample, bool needs_rows) {
  return !needs_rows && !sample.has_entry;
}

bool table_has_room_for(std::size_t sums) { return sums <= kMostSumsInTable; }

bool takes_bare_columns() { return takes(Route::kBareColumns, true); }

bool takes_counting_sort() { return takes(Route::kCountingSort, true); }

Route route_for_pairs(std::size_t rows, std::size_t rows_in_cache) {
  if (takes(Route::kEachPair, rows <= kMostRowsForEachPair)) return Route::kEachPair;
  if (rows <= rows_in_cache && takes(Route::kOneRound, true)) return Route::kOneRound;
  record_route(Route::kGeneral);
  return Route::kGeneral;
}

bool takes_look_up(std::size_t events, std::size_t later_rows) {
  const std::size_t fewest = kLaterRowsForEachEvent * events + kFewestLaterRows;
  return events <= kMostEventsForLookUp && takes(Route::kLookUp, later_rows >= fewest);
}

bool takes_period_sweep(bool needs_rows) { return !needs_rows && takes(Route::kPeriodSweep, true); }

// Threads would queue for a write, so there is none where the bit is already set.
void record_route(Route route) {
  const unsigned bit = 1u << static_cast<unsigned>(route);
  if (!(taken & bit)) taken |= bit;
}

void force_route(std::optional<Route> route) {
  forced = route ? static_cast<int>(*route) : kNotForced;
}

std::vector<Route> routes_taken() {
  std::vector<Route> routes;
  for (unsigned bits = taken.exchange(0), route = 0; bits; bits >>= 1, ++route) {
    if (bits & 1) routes.push_back(static_cast<Route>(route));
  }
  return routes;
}

}  // namespace concordant
