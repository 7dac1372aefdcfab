// A sample's pairs, under the options of a concordance.
#pragma once

#include <optional>

#include "pairs/pair_rule.hpp"
#include "statistics/horizons.hpp"

namespace concordant {

enum class Weighting { kHarrell, kUno, kPeto, kLogRank };

struct PairOptions {
  Weighting weighting = Weighting::kHarrell;
  Key tau = ~Key{0};  // Events up to and including this time count.
  // For Uno's C with censoring estimated within groups: tau as a horizon. Pairs are then Harrell's,
  // between rows that are weighted as cases and controls there.
  const HorizonTimes* horizon = nullptr;
};

class Pairs {
 public:
  // Throws Undefined if an event that counts has no weight, in the only stratum with any.
  // `enclosed` takes the place of the sample's own, for the pairs within groups.
  Pairs(const Sample& given, PairOptions options, Workers& workers, const Flag* enclosed = nullptr);
  Pairs(const Pairs&) = delete;

  // The rule for only those events that lie in these stretches of the strata.
  PairRule between(std::vector<Row>& first, std::vector<Row>& last) const;

  SortedSample sample;
  PairRule rule;
  int weight_exponent;  // The true counts are 2^this times those that are found.

 private:
  void weigh_at_horizon(const AtHorizons& at, Workers& workers);

  std::vector<Row> last_;
  Buffer<double> weights_;
};

// The latest event with a partner, in any stratum.
struct LatestEvent {
  Key time;
  std::size_t at_risk, stratum;
};
std::optional<LatestEvent> find_latest_event(const Pairs& pairs, Workers& workers);

}  // namespace concordant
