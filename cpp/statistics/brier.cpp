#include "statistics/brier.hpp"

#include "horizon/own_losses.hpp"

namespace concordant {
namespace {

// From a ratio to one minus it.
void complement(const FitOutput<HorizonCell>& out, const Timeline& sample) {
  const auto turn = [](HorizonCell* cells, std::size_t count) {
    for (HorizonCell& each : std::span(cells, count)) each.cell.estimate = 1 - each.cell.estimate;
  };
  turn(out.cells, out.count);
  if (out.strata) turn(out.strata, out.count * sample.strata());
}

// The null model's loss summed over rows, and what it would lose besides on new rows. A stratum's
// incidence F is fitted to its own events, which hides F's variance from each row's loss.
struct NullLoss {
  double apparent = 0, hidden = 0;

  void add(const HorizonSizes& stratum, double share) {
    const double incidence = stratum.incidence(), free = 1 - incidence;
    const double total = stratum.case_weight + stratum.control_weight;
    // Censoring adds to the variance only as far as it has raised the cases' weights.
    const double uncensored = stratum.uncensored_case_squares * free * free +
                              stratum.uncensored_control_squares * incidence * incidence;
    const double raised = stratum.squared_case_weight * reciprocal(stratum.uncensored_case_squares);
    const double one_case = stratum.squared_case_weight * reciprocal(stratum.case_weight);
    const double variance = raised * uncensored * reciprocal(total * (total - one_case));
    apparent += share * total * incidence * free;
    hidden += share * total * variance;
  }
};

// The factor on the null score of one cell, whose horizons have these shares. `sizes` are horizons
// by strata, and `counted` are the cell's own.
double null_optimism(std::span<const HorizonSizes> counted, const HorizonSizes* sizes,
                     std::span<const double> shares) {
  NullLoss loss;
  std::size_t strata = 0;
  for (std::size_t s = 0; s < counted.size(); ++s) {
    if (counted[s].followed == 0) continue;
    ++strata;
    for (std::size_t h = 0; h < shares.size(); ++h)
      loss.add(sizes[h * counted.size() + s], shares[h]);
  }
  return strata > 1 && loss.apparent > 0 ? 1 + loss.hidden / loss.apparent : 1;
}

// `rows` has the row whose prediction stands for each position.
template <class At>
void fit_losses(const At& at, Predictions predictions, const Row* rows, const OwnLosses* own_losses,
                const double* shares, const BrierFitOutput& out, Workers& workers) {
  const std::size_t count = at.horizons.count, strata = at.sample.strata();
  Ratios score(at, count + 1, out.score), null(at, count + 1, out.null),
      relative(at, count + 1, out.scaled);
  std::vector<HorizonSizes> sizes((count + 1) * strata);
  evaluate_brier(at.sample, at.horizons, predictions, rows, own_losses, shares, sizes.data(),
                 {score.output(), null.output(), relative.output()}, workers);

  // The mean rests on the events of its last horizon, and on the strata that are followed at all.
  const std::size_t last = at.latest;
  for (std::size_t s = 0; s < strata; ++s) {
    HorizonSizes& of_mean = sizes[count * strata + s] = sizes[last * strata + s];
    for (std::size_t h = 0; h < count; ++h) of_mean.followed *= sizes[h * strata + s].followed;
  }
  for (std::size_t cell = 0; cell < out.score.count; ++cell) {
    const std::span<const HorizonSizes> own(sizes.data() + cell * strata, strata);
    for (const Ratios* each : {&score, &null, &relative})
      each->finish(cell, cell < count ? cell : last, own.data(), Pooling::kMean);
    if (strata == 1) continue;
    const double whole[] = {1};
    const double optimism = cell < count ? null_optimism(own, own.data(), whole)
                                         : null_optimism(own, sizes.data(), {shares, count});
    null.scale_overall(cell, optimism);
    relative.scale_overall(cell, 1 / optimism);
  }
  complement(out.scaled, at.sample);
}

}  // namespace

void fit_brier(const Sample& sample, const HorizonTimes& times, Predictions predictions,
               const double* shares, const BrierFitOutput& out, Workers& workers) {
  const bool needs_rows =
      out.score.needs_rows() || out.null.needs_rows() || out.scaled.needs_rows();
  const std::size_t sums = times.first.size() + 1;
  if (const LifeTable* table = table_for_horizons(sample, times, sums, needs_rows, workers)) {
    const CohortAtHorizons at(*table, times, workers);
    const OwnLosses own(table->view(), at.sample, at.horizons, predictions, shares, workers);
    fit_losses(at, predictions, own.examples.data(), &own, shares, out, workers);
  } else {
    const AtHorizons at(sample, times, workers);
    fit_losses(at, predictions, at.order.data(), nullptr, shares, out, workers);
  }
}

}  // namespace concordant
