// Statistics at horizons, finished. A new one needs only its HorizonMetric.
#pragma once

#include <map>
#include <optional>

#include "horizon/metric.hpp"
#include "inference/cell.hpp"
#include "sample/sample.hpp"
#include "timeline/undefined.hpp"

namespace concordant {

struct HorizonTimes {
  // For each horizon, the first and the last of the sample's possible times that are at it.
  std::vector<Key> first, last;
  std::vector<double> inverse;       // With a supplied curve, 1 / G for its controls; 0 if unknown.
  std::vector<SharedGroups> groups;  // For each horizon, if censoring goes by score.

  HorizonTimes only(std::size_t h) const {
    HorizonTimes one{{first[h]}, {last[h]}, {}, {}};
    if (!inverse.empty()) one.inverse = {inverse[h]};
    if (!groups.empty()) one.groups = {groups[h]};
    return one;
  }
};

struct HorizonCell {
  Cell cell;
  std::int64_t n_cases, n_controls;
  double effective_cases, effective_controls;
  double case_weight, control_weight;
  bool is_followed;    // Whether it is known who is free of events there, in some stratum.
  bool lacks_weights;  // Whether rows cannot be weighted up to there.
};

// The sample's life table, if it has one that will do. `sums` is how many each cell would need.
const LifeTable* table_for_horizons(const Sample& sample, const HorizonTimes& times,
                                    std::size_t sums, bool needs_rows, Workers& workers);

// A cohort seen from horizons.
class CohortAtHorizons {
 public:
  CohortAtHorizons(const LifeTable& table, const HorizonTimes& times, Workers& workers)
      : CohortAtHorizons(table, times, nullptr, nullptr, workers) {}
  CohortAtHorizons(const CohortAtHorizons&) = delete;

  // If events empty the stratum's risk set by then and others enter later, or if it is followed
  // until then and one of its censoring strata is not.
  std::optional<Undefined> obstacle(std::size_t horizon, std::size_t stratum) const;
  bool lacks_weights(std::size_t horizon, std::size_t stratum) const;

  FollowedSample sample;
  Horizons horizons;
  std::size_t latest;  // Of the horizons.

 protected:
  CohortAtHorizons(const Cohort& given, const HorizonTimes& times, const Row* other_ends,
                   const SharedGroups& censoring_strata, Workers& workers);

 private:
  void find_lost_groups(const CensoringGroups& groups, Workers& workers);

  std::vector<Row> reached_, passed_;
  std::vector<Flag> left_out_;
  std::span<const Row> emptied_;
  std::map<std::size_t, Undefined> lost_;  // By horizon and stratum.
};

// The same for single rows.
class AtHorizons : public CohortAtHorizons {
 public:
  AtHorizons(const Sample& given, const HorizonTimes& times, Workers& workers)
      : CohortAtHorizons(given, times, given.other_ends(workers), given.censoring_strata(workers),
                         workers),
        order(given.sorted(workers).order) {}

  SortedSample rows() const { return {sample, order}; }

  std::span<const Row> order;  // The row at each position.
};

// Writes by position the inverse of its row's chance of being observed up to the horizon. It is 0
// for a row that is neither a case nor a control there.
void fill_ipcw(const AtHorizons& at, std::size_t horizon, double* ipcw, Workers& workers);

// How strata make up the overall result.
enum class AcrossStrata {
  kPairs,  // Of a case and a control. A stratum without any adds nothing.
  kShare,  // The same for a share of rows.
  kMean,   // Over all rows of the strata that are followed to the horizon.
};

// Holds a ratio's sums while they are found, and makes cells of them.
class Ratios {
 public:
  // Of `count` ratios, the output has as many as it holds.
  Ratios(const CohortAtHorizons& at, std::size_t count, const FitOutput<HorizonCell>& out);
  Ratios(const AtHorizons& at, std::size_t count, const FitOutput<HorizonCell>& out)
      : Ratios(static_cast<const CohortAtHorizons&>(at), count, out) {
    order_ = at.order.data();
  }

  RatioOutput output();

  // `sizes` are by stratum, and those of this `horizon`.
  void finish(std::size_t ratio, std::size_t horizon, const HorizonSizes* sizes,
              AcrossStrata across) const;

  // Multiplies a finished ratio over all strata, but not each stratum's own.
  void scale_overall(std::size_t ratio, double factor) const;

 private:
  void scale_influence(std::size_t ratio, double factor) const;

  const CohortAtHorizons& at_;
  const Row* order_ = nullptr;
  FitOutput<HorizonCell> out_;
  std::vector<Term> totals_;
  std::vector<InfluenceSums> pooled_, by_stratum_;
};

void estimate_at_horizons(const AtHorizons& at, const HorizonMetric& metric, AcrossStrata across,
                          const FitOutput<HorizonCell>& out, Workers& workers);

// Cells with sizes alone.
void measure_horizons(const Sample& sample, const HorizonTimes& times,
                      const FitOutput<HorizonCell>& out, Workers& workers);

}  // namespace concordant
