// A few facts about a sample's times.
#pragma once

#include <optional>

#include "timeline/sorted_sample.hpp"

namespace concordant {

// All but `start` are of the rows with weight.
struct FollowUpSpan {
  Key start;  // The earliest entry or time.
  std::optional<Key> first_event;
  std::optional<Key> end;
  bool ends_in_censoring;
};

FollowUpSpan find_follow_up_span(const Timeline& sample);

// The rows whose time is before `limit`.
std::size_t count_rows_before(const Timeline& sample, Key limit);

}  // namespace concordant
