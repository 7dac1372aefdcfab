// Statistics of "has the event happened by time t?".
//
// A metric turns the weights of cases and controls into a ratio and its terms. Everything else,
// from censoring to clusters, happens here.
#pragma once

#include "horizon/roles.hpp"

namespace concordant {

// A stratum at one horizon. Arrays are by position in the whole sample.
struct StratumAtHorizon {
  std::size_t horizon;
  Range positions;
  const CaseControlWeight* weights;
  const HorizonSizes& sizes;
};

// Returns the stratum's numerator and denominator, and fills in its terms unless they are null.
using HorizonMetric =
    std::function<Term(const StratumAtHorizon&, Term* terms, Workers& task_workers)>;

// The metric that adds up term_of(a position, its weight as a case or a control).
template <class TermOf>
auto sum_of_terms(TermOf term_of) {
  return [term_of](const StratumAtHorizon& stratum, Term* terms, Workers& workers) {
    return sum_over_chunks<Term>(stratum.positions, workers, [&, term_of](Range chunk) {
      Term total{};
      for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
        const Term term = term_of(p, stratum.weights[p]);
        total += term;
        if (terms) terms[p] = term;
      }
      return total;
    });
  };
}

// Tables are cells by strata, units or rows. Influence is worked out for the first `wanted` cells.
// Parts of `influence` may be null.
struct RatioOutput {
  Term* totals;
  std::size_t wanted = 0;
  InfluenceSums* pooled = nullptr;
  InfluenceOutput influence = {};
  std::size_t held = 1;  // Cells of the influences by unit and by position; see FitOutput.

  bool wants(std::size_t cell) const { return cell < wanted; }

  // Fills in one cell's influence, once its totals are there.
  template <class TermAt>
  void record(const Timeline& sample, std::size_t cell, const TermAt& term_at, Workers& workers,
              const CellResiduals* residuals = nullptr) const {
    if (!wants(cell)) return;
    const auto part = [cell](auto* table, std::size_t width) {
      return table ? table + cell * width : nullptr;
    };
    const auto slot = [this, cell](double* table, std::size_t width) {
      return table ? table + cell % held * width : nullptr;
    };
    const InfluenceOutput own{part(influence.by_stratum, sample.strata()),
                              slot(influence.by_unit, sample.unit_count),
                              part(influence.by_row, sample.rows),
                              slot(influence.by_position, sample.size()), influence.order};
    *part(pooled, 1) = sum_influence(sample, {totals + cell * sample.strata(), sample.strata()},
                                     term_at, own, workers, residuals);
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

  // Hands over the latest terms, in exchange for other memory.
  void swap_terms(Buffer<Term>& other) { std::swap(terms_, other); }

 private:
  Buffer<CaseControlWeight> weights_;
  Buffer<Term> terms_;
  CasesAndControls::Room room_;
};

// `sizes` is horizons by strata.
void evaluate_at_horizons(const FollowedSample& sample, const Horizons& horizons,
                          const HorizonMetric& metric, HorizonSizes* sizes, const RatioOutput& out,
                          Workers& workers);

}  // namespace concordant
