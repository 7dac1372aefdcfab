// A sample's pairs, under the options of a concordance.
#pragma once

#include <optional>

#include "horizon/horizons.hpp"
#include "pairs/pair_rule.hpp"

namespace concordant {

enum class Weighting { kHarrell, kUno, kPeto, kLogRank };

struct PairOptions {
  Weighting weighting = Weighting::kHarrell;
  Key tau = ~Key{0};  // Events up to and including this time count.
  // For Uno's C with censoring estimated within groups: tau as a horizon. Pairs are then Harrell's,
  // between rows that are weighted as cases and controls there.
  const Horizons* horizon = nullptr;
};

// Which events count, and what their pairs weigh.
class CohortPairs {
 public:
  // Throws Undefined if an event that counts has no weight, in the only stratum with any.
  CohortPairs(const Cohort& cohort, PairOptions options, Workers& workers);
  CohortPairs(const CohortPairs&) = delete;

  // The rule for only those events that lie in these stretches of the strata.
  PairRule between(std::vector<Row>& first, std::vector<Row>& last) const;

  PairRule rule;
  int weight_exponent;  // The true counts are 2^this times those that are found.

 private:
  std::vector<Row> last_;
};

// CohortPairs for single rows, which may have weights of their own in pairs.
class Pairs : public CohortPairs {
 public:
  // `in_one_cluster` takes the place of the sample's own, for the pairs within groups.
  Pairs(const Sample& given, PairOptions options, Workers& workers,
        const Flag* in_one_cluster = nullptr);

  SortedSample sample;

 private:
  void weigh_at_horizon(const AtHorizon& at, Workers& workers);

  Buffer<double> weights_;
};

// The latest event with a partner, in any stratum.
struct LatestEvent {
  Key time;
  std::size_t at_risk, stratum;
};
std::optional<LatestEvent> find_latest_event(const Cohort& cohort, PairOptions options,
                                             Workers& workers);

}  // namespace concordant
