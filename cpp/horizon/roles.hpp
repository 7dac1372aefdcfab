// Who is a case or a control at a horizon, with each row weighted for being observed.
#pragma once

#include <cmath>
#include <functional>

#include "sample/censoring_groups.hpp"
#include "sample/censoring_weights.hpp"

namespace concordant {

// A row's weight as a case or as a control. It is never both, so one number holds the two.
class CaseControlWeight {
 public:
  CaseControlWeight() = default;
  CaseControlWeight(double as_case, double as_control) : difference_(as_case - as_control) {}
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
  const double* inverse = nullptr;   // If a censoring curve was supplied, 1 / G at each horizon.
  std::vector<SharedGroups> groups;  // For each horizon, if censoring is estimated within groups.
  // For each horizon and stratum, whether it is taken as not followed. Null if none is.
  const Flag* left_out = nullptr;
};

struct FollowedSample : Timeline {
  Ipcw ipcw;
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
  // What those two would be with the same total weights, were no one censored.
  double uncensored_case_squares = 0;
  double uncensored_control_squares = 0;
  double followed = 0;  // 1 unless censoring hides who is still free of events at the horizon.

  // Rows with this sampling weight between them, and these weights in their roles.
  CONCORDANT_INLINE void add(double own, double as_case, double as_control, double count = 1,
                             double concentration = 1) {
    rows += (own > 0) * count;
    weight += own;
    cases += (as_case > 0) * count;
    controls += (as_control > 0) * count;
    case_weight += as_case;
    control_weight += as_control;
    squared_case_weight += as_case * as_case * concentration;
    squared_control_weight += as_control * as_control * concentration;
    uncensored_case_squares += as_case * own * concentration;
    uncensored_control_squares += as_control * own * concentration;
  }
  HorizonSizes with_controls_times(double factor) const {
    HorizonSizes scaled = *this;
    scaled.controls *= factor > 0;
    scaled.control_weight *= factor;
    scaled.squared_control_weight *= factor * factor;
    scaled.uncensored_control_squares *= factor;
    return scaled;
  }
  double incidence() const {
    return case_weight > 0 ? case_weight / (case_weight + control_weight) : 0;
  }
  HorizonSizes& operator+=(const HorizonSizes& other);
};

// A sample's rows at one horizon. Threads may work on different strata. Arrays are by position.
class CasesAndControls {
 public:
  // Memory by slot, for censoring within groups. It can serve one horizon after another.
  struct Room {
    Buffer<double> weights, counts, inverse;
    Buffer<CaseControlWeight> roles;
    Buffer<Term> terms;
  };

  CasesAndControls(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                   bool with_terms, Room& room, Workers& workers);

  // The weights are 0 if the stratum is not followed to the horizon.
  HorizonSizes weigh(std::size_t stratum, CaseControlWeight* weights, Workers& task_workers);

  // Adds to a weighed stratum's terms what each row does to their sum through the weights.
  void add_censoring_effect(std::size_t stratum, Term* terms, Workers& task_workers) const;

 private:
  HorizonSizes weigh_groups(std::size_t stratum, CaseControlWeight* weights, Workers& task_workers);

  // Calls visit(group, its slots, its workers) for the groups of a stratum.
  template <class Visit>
  void for_each_group(std::size_t stratum, Workers& workers, const Visit& visit) const;

  const FollowedSample& sample_;
  const Row *reached_, *passed_;  // By stratum.
  const Flag* left_out_;
  const double* inverse_;  // At the horizon, from a supplied curve.
  SharedGroups groups_;
  FollowedSample grouped_;
  Room& room_;
  std::vector<std::size_t> survivors_;  // The first, by stratum or by group.
};

// Returns each stratum's sizes.
std::vector<HorizonSizes> fill_case_control_weights(const FollowedSample& sample,
                                                    const Horizons& horizons, std::size_t h,
                                                    CaseControlWeight* weights, Workers& workers);

}  // namespace concordant
