// Statistics of "has the event happened by the horizon?", each a ratio of two weighted sums.
//
// A metric turns the weights of cases and controls into those sums and each row's term in them.
// Everything else, from censoring to clusters, happens here.
#pragma once

#include "horizon/horizons.hpp"
#include "inference/estimate.hpp"

namespace concordant {

struct HorizonEstimate {
  Estimate common;
  std::int64_t n_cases, n_controls;
  double effective_cases, effective_controls;
  double case_weight, control_weight;
  bool is_followed;    // Whether it is known who is free of events there, in some stratum.
  bool lacks_weights;  // Whether rows cannot be weighted up to there.
};

// Returns a stratum's numerator and denominator, and fills in its terms by slot unless they are
// null.
using HorizonMetric = std::function<Term(const CasesAndControls& at, std::size_t stratum,
                                         Term* terms, Workers& task_workers)>;

// The metric that adds up term_of(a slot, its weight as a case or a control).
template <class TermOf>
auto sum_of_terms(TermOf term_of) {
  return [term_of](const CasesAndControls& at, std::size_t stratum, Term* terms, Workers& workers) {
    const auto sum = [term_of, terms, weights = at.weights.data()](Range chunk) {
      const TermOf local = term_of;  // What it holds then stays in registers.
      Term total{};
      for (std::size_t slot = chunk.begin; slot < chunk.end; ++slot) {
        const Term term = local(slot, weights[slot]);
        total += term;
        if (terms) terms[slot] = term;
      }
      return total;
    };
    return sum_over_chunks<Term>(at.timeline.stratum(stratum), workers, sum);
  };
}

// A metric's sums. Its memory can serve one horizon after another.
class RatioSums {
 public:
  // A stratum that is not followed to the horizon adds nothing.
  void find(const CasesAndControls& at, const HorizonMetric& metric, bool with_terms,
            Workers& workers);

  std::vector<Term> totals;  // By stratum.
  Term* terms = nullptr;     // By slot, with the effect of censoring; null if not wanted.

 private:
  Buffer<Term> room_;
};

// How strata make up the overall result.
enum class AcrossStrata {
  kPairs,  // Of a case and a control. A stratum without any adds nothing.
  kShare,  // The same for a share of rows.
  kMean,   // Over all rows of the strata that are followed to the horizon.
};

// `by_stratum` is empty if there is one stratum, or if strata are not wanted.
void write_ratio(const WeightedCohort& at, std::span<const Term> totals, InfluenceSums overall,
                 std::span<const InfluenceSums> by_stratum, AcrossStrata across,
                 const EstimateOutput<HorizonEstimate>& out, Workers& workers);

// Writes one estimate, from each stratum's totals and from term_at(slot).
template <class TermAt>
void finish_ratio(const WeightedCohort& at, std::span<const Term> totals, const TermAt& term_at,
                  AcrossStrata across, const EstimateOutput<HorizonEstimate>& out, Workers& workers,
                  const CellResiduals* residuals = nullptr) {
  std::vector<InfluenceSums> by_stratum(out.strata && totals.size() > 1 ? totals.size() : 0);
  InfluenceSums overall;
  if (out.needs_influence()) {
    const InfluenceOutput wanted{by_stratum.empty() ? nullptr : by_stratum.data(), out.by_unit,
                                 out.by_row, out.by_position};
    overall = at.influence(totals, term_at, wanted, workers, residuals);
  }
  write_ratio(at, totals, overall, by_stratum, across, out, workers);
}

void finish_ratio(const WeightedCohort& at, const RatioSums& sums, AcrossStrata across,
                  const EstimateOutput<HorizonEstimate>& out, Workers& workers,
                  const CellResiduals* residuals = nullptr);

// Both steps at once.
void estimate_ratio(const CasesAndControls& at, const HorizonMetric& metric, AcrossStrata across,
                    const EstimateOutput<HorizonEstimate>& out, Workers& workers);

// Multiplies a finished ratio over all strata, but not each stratum's own.
void scale_overall(const Timeline& timeline, double factor,
                   const EstimateOutput<HorizonEstimate>& out, Workers& workers);

// The numbers of cases and controls at each horizon, without an estimate.
void measure_horizons(const Horizons& horizons, const EstimateOutput<HorizonEstimate>& out,
                      Workers& workers);

}  // namespace concordant
