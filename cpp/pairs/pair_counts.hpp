// Sums over the pairs (event, later row) of a sequence that is in time order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/sum.hpp"
#include "base/workers.hpp"
#include "pairs/table_moments.hpp"
#include "sort/column.hpp"
#include "sort/marks.hpp"

namespace concordant {

// A pair weighs its earlier row's `as_event` times its later row's `as_partner`.
struct UnitWeights {
  using Weight = std::int32_t;
  using Product = std::int64_t;
  using Total = std::int64_t;
  struct OfRow {};

  OfRow of_row(std::size_t) const { return {}; }
  UnitWeights from(std::size_t) const { return {}; }
  static bool as_event(OfRow, bool event) { return event; }
  static bool as_partner(OfRow) { return true; }
};

// Partners count 1, 0 or -1. A negative partner withdraws a row from the events before it, which
// is how delayed entry is expressed.
struct CountWeights {
  using Weight = std::int32_t;
  using Product = std::int64_t;
  using Total = std::int64_t;
  struct OfRow {
    std::int32_t partner;
  };

  OfRow of_row(std::size_t row) const { return {partner[row]}; }
  CountWeights from(std::size_t row) const { return {partner + row}; }
  static bool as_event(OfRow, bool event) { return event; }
  static Weight as_partner(OfRow row) { return row.partner; }

  const std::int8_t* partner;
};

// Event weights are zero except at events, and partner weights may be negative.
struct RealWeights {
  using Weight = double;
  using Product = double;
  using Total = LongSum;
  struct OfRow {
    double event;
    double partner;
  };

  OfRow of_row(std::size_t row) const { return {event[row], partner[row]}; }
  RealWeights from(std::size_t row) const { return {event + row, partner + row}; }
  static Weight as_event(OfRow row, bool) { return row.event; }
  static Weight as_partner(OfRow row) { return row.partner; }

  const double* event;
  const double* partner;
};

template <class Total>
struct PairTotals {
  Total comparable{};
  Total net{};          // Concordant minus discordant.
  Total tied_risk{};    // Comparable, with equal scores.
  Total tied_events{};  // Two events at one time, whatever their scores.
  Total tied_both{};

  PairTotals& operator+=(const PairTotals& other) {
    comparable += other.comparable;
    net += other.net;
    tied_risk += other.tied_risk;
    tied_events += other.tied_events;
    tied_both += other.tied_both;
    return *this;
  }
};

// Sums that cancel, as weights do at entries, leave a trace of this relative size. It must not pass
// for a pair.
inline constexpr double kTraceOfRounding = 0x1p-48;

// Where to add each row's `comparable` and `net`, over the pairs it is in. Null skips the work.
template <class Weight>
struct RowSums {
  Weight* comparable = nullptr;
  Weight* net = nullptr;
  bool uninitialised = false;
  TableMoments* of_scores =
      nullptr;  // If it is set, written wherever the scores are sorted anyway.

  explicit operator bool() const { return net != nullptr; }
  RowSums from(std::size_t row) const {
    return *this ? RowSums{comparable + row, net + row, uninitialised, of_scores} : RowSums{};
  }
  void prepare(std::size_t rows) const {
    if (!uninitialised) return;
    std::fill_n(comparable, rows, Weight{0});
    std::fill_n(net, rows, Weight{0});
  }
};

template <class Weights>
PairTotals<typename Weights::Total> count_pairs(std::span<const Key> scores, const Mark* marks,
                                                Weights weights,
                                                RowSums<typename Weights::Weight> row_sums,
                                                Workers& workers);

}  // namespace concordant
