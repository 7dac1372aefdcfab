// Statistics of "has the event happened by time t?", with rows weighted for being observed.
//
// A metric turns the weights of cases and controls into a ratio and its terms. Everything else,
// from censoring to clusters, happens here.
#pragma once

#include <cmath>
#include <functional>

#include "censoring/observation.hpp"
#include "inference/influence.hpp"
#include "sample/sorted_sample.hpp"

namespace concordant {

// A row's weight as a case or as a control. It is never both, so one number holds the two.
class RoleWeight {
 public:
  RoleWeight() = default;
  RoleWeight(double as_case, double as_control) : difference_(as_case - as_control) {}
  double as_case() const { return (std::abs(difference_) + difference_) / 2; }
  double as_control() const { return (std::abs(difference_) - difference_) / 2; }

 private:
  double difference_;
};

struct Horizons {
  std::size_t count;
  // For each horizon and stratum, the first position at that time or later, and the first later.
  const Row* reached;
  const Row* passed;
  const double* inverse = nullptr;  // If a censoring curve was supplied, 1 / G at each horizon.
};

struct FollowedSample : SortedSample {
  Observation observation;
  const Row* other_end = nullptr;  // With entry; see find_other_ends.
};

// Who stands for those free of events at the horizon. A row censored exactly there is among them.
struct Survivors {
  std::size_t first;  // They leave from this position on, and entered before it.
  std::size_t passed;
  bool followed;
};

Survivors find_survivors(const FollowedSample& sample, Range stratum, std::size_t reached,
                         std::size_t passed);

struct HorizonSizes {
  double rows = 0;  // Those with weight.
  double weight = 0;
  double cases = 0;
  double controls = 0;
  double case_weight = 0;
  double control_weight = 0;
  double squared_case_weight = 0;
  double squared_control_weight = 0;
  double followed = 0;  // 1 unless censoring hides who is still free of events at the horizon.

  // A row with this sampling weight, and these weights in its roles.
  CONCORDANT_INLINE void add(double own, double as_case, double as_control) {
    rows += own > 0;
    weight += own;
    cases += as_case > 0;
    controls += as_control > 0;
    case_weight += as_case;
    control_weight += as_control;
    squared_case_weight += as_case * as_case;
    squared_control_weight += as_control * as_control;
  }
  // From one row's sizes to those of `count` rows with that weight between them.
  HorizonSizes shared_among(double count, double concentration) const {
    HorizonSizes shared = *this;
    shared.rows *= count;
    shared.cases *= count;
    shared.controls *= count;
    shared.squared_case_weight *= concentration;
    shared.squared_control_weight *= concentration;
    return shared;
  }
  HorizonSizes with_controls_times(double factor) const {
    HorizonSizes scaled = *this;
    scaled.controls *= factor > 0;
    scaled.control_weight *= factor;
    scaled.squared_control_weight *= factor * factor;
    return scaled;
  }
  double incidence() const {
    return case_weight > 0 ? case_weight / (case_weight + control_weight) : 0;
  }
  HorizonSizes& operator+=(const HorizonSizes& other);
};

// A stratum at one horizon. Arrays are by position in the whole sample.
struct StratumAtHorizon {
  std::size_t horizon;
  Range positions;
  const RoleWeight* weights;
  const HorizonSizes& sizes;
  OwnParts* own_parts;  // Zeros that go with a life table's terms; otherwise null.
};

// Returns the stratum's numerator and denominator, and fills in its terms unless they are null.
using HorizonMetric = std::function<Term(const StratumAtHorizon&, Term* terms, Workers& team)>;

// Tables are cells by strata, units or rows. Influence is worked out for the first `wanted` cells.
// Parts of `influence` may be null.
struct RatioOutput {
  Term* totals;
  std::size_t wanted = 0;
  InfluenceSums* pooled = nullptr;
  InfluenceOutput influence = {};

  bool wants(std::size_t cell) const { return cell < wanted; }

  // Fills in one cell's influence, once its totals are there.
  template <class TermAt>
  void record(const SortedSample& sample, std::size_t cell, const TermAt& term_at, Workers& workers,
              const OwnParts* own_parts = nullptr) const {
    if (!wants(cell)) return;
    const auto part = [cell](auto* table, std::size_t width) {
      return table ? table + cell * width : nullptr;
    };
    const InfluenceOutput own{part(influence.by_stratum, sample.strata()),
                              part(influence.by_unit, sample.unit_count),
                              part(influence.by_row, sample.rows)};
    *part(pooled, 1) = sum_influence(sample, {totals + cell * sample.strata(), sample.strata()},
                                     term_at, own, workers, own_parts);
  }
};

// Memory for one horizon after another.
class HorizonWork {
 public:
  // Writes each stratum's sizes and totals. Returns the terms, censoring's effect included, or null
  // if they are not wanted. A stratum that is not followed to the horizon adds nothing there.
  Term* run(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
            const HorizonMetric& metric, bool with_terms, HorizonSizes* sizes, Term* totals,
            Workers& workers);

  const OwnParts* own_parts() const { return own_parts_.data(); }

 private:
  std::vector<OwnParts> own_parts_;
  Buffer<RoleWeight> weights_;
  Buffer<Term> terms_;
};

// `sizes` is horizons by strata.
void evaluate_at_horizons(const FollowedSample& sample, const Horizons& horizons,
                          const HorizonMetric& metric, HorizonSizes* sizes, const RatioOutput& out,
                          Workers& workers);

void fill_role_weights(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                       RoleWeight* weights, Workers& workers);

}  // namespace concordant
