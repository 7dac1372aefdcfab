// Who is a case or a control at a horizon, and with what inverse probability of censoring weight.
//
// Arrays are by slot. A slot is a position of the cohort, unless censoring is estimated within
// groups: see censoring_groups.hpp.
#pragma once

#include <cmath>
#include <optional>

#include "horizon/censoring_groups.hpp"
#include "inference/influence.hpp"
#include "sample/sample.hpp"
#include "timeline/undefined.hpp"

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

struct Horizon {
  Key first, last;                // Of the cohort's possible times, those that are at the horizon.
  std::optional<double> inverse;  // With a supplied curve, 1 / G for its controls; 0 if unknown.

  // A stratum's positions at the horizon itself. Earlier ones lie before them.
  Range positions(const Timeline& cohort, std::size_t stratum) const {
    const Row reached = first_after(cohort, stratum, first, true);
    return {reached, std::max(reached, first_after(cohort, stratum, last))};
  }
};

struct HorizonSizes {
  double rows = 0;  // Only rows with weight count.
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
  // Of one stratum. It is followed unless censoring hides who is free of events at the horizon.
  bool is_followed = false;
  bool lacks_weights = false;  // Whether its rows cannot be weighted up to the horizon.

  // Rows with this sampling weight between them, and these weights as cases and as controls.
  CONCORDANT_INLINE void add(double sampled, double as_case, double as_control, double count = 1,
                             double concentration = 1) {
    rows += (sampled > 0) * count;
    weight += sampled;
    cases += (as_case > 0) * count;
    controls += (as_control > 0) * count;
    case_weight += as_case;
    control_weight += as_control;
    squared_case_weight += as_case * as_case * concentration;
    squared_control_weight += as_control * as_control * concentration;
    uncensored_case_squares += as_case * sampled * concentration;
    uncensored_control_squares += as_control * sampled * concentration;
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

// What a ratio at a horizon rests on.
class WeightedCohort {
 public:
  // term_at(slot) gives each slot's term, and `totals` each stratum's sums.
  template <class TermAt>
  InfluenceSums influence(std::span<const Term> totals, const TermAt& term_at, InfluenceOutput out,
                          Workers& workers, const CellResiduals* residuals = nullptr) const {
    Buffer<Row> rows;
    if (out.by_row)
      rows =
          by_slot(groups.get(), timeline.size(), [&](std::size_t p) { return order_[p]; }, workers);
    out.order = rows.data();
    return sum_influence(timeline, totals, term_at, out, workers, residuals);
  }

  // A copy whose slots are the positions.
  WeightedCohort without_groups() const;

  Timeline timeline;
  SharedGroups groups;              // Null if each stratum has one censoring curve.
  std::vector<HorizonSizes> sizes;  // By stratum.
  bool has_cox_weights = false;

 protected:
  Timeline by_position_;
  const Row* order_ = nullptr;  // A life table has no rows, and is never asked for their influence.
};

// Censoring curves, each over one stratum of the timeline.
struct CensoringCurves : Timeline {
  Ipcw ipcw;
  const Row* other_end = nullptr;  // With entry; see find_other_ends.
};

class CasesAndControls : public WeightedCohort {
 public:
  CasesAndControls(const LifeTable& table, const Horizon& horizon, Workers& workers);

  // Adds to a stratum's terms what each row does to their sum through the weights.
  void add_censoring_effect(std::size_t stratum, Term* terms, Workers& task_workers) const;

  bool are_weights_from_sample() const { return curves_.ipcw.from_sample; }

  // Without groups, the first of a stratum's positions that stand for those free of events.
  std::size_t first_survivor(std::size_t stratum) const { return survivors_[stratum]; }

  Buffer<CaseControlWeight> weights;  // Zero in a stratum that is not followed.

  // By stratum: if events empty its risk set by the horizon and others enter later, or if it is
  // followed until then and one of its censoring strata is not.
  std::vector<std::optional<Undefined>> obstacles;

 protected:
  CasesAndControls(const Sample& sample, const Horizon& horizon, SharedGroups censoring_groups,
                   Workers& workers);

 private:
  void weigh(const Cohort& cohort, const Horizon& horizon, bool has_censoring_strata,
             Workers& workers);
  std::optional<Undefined> lost_group(std::size_t stratum, Range at_horizon,
                                      std::span<const HorizonSizes> by_group) const;

  // The curves of a stratum; and visit(curve, its slots, its workers) for each of those.
  Range curves_of(std::size_t stratum) const;
  template <class Visit>
  void for_each_curve(std::size_t stratum, Workers& workers, const Visit& visit) const;

  CensoringCurves curves_;
  std::vector<std::size_t> survivors_;  // The first, by curve.
};

}  // namespace concordant
