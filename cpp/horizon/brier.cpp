#include "horizon/brier.hpp"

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

// `models` lack only their output.
template <class At>
void estimate_losses(const Sample& sample, const At& at, std::vector<BrierModel> models,
                     const double* shares, const BrierFitOutput& out, Workers& workers) {
  const std::size_t count = at.horizons.count, strata = at.sample.strata();
  const std::size_t held = horizons_at_once(count, models.size(), workers);
  const Pairing of_score(sample, out.score, held), of_scaled(sample, out.scaled, held);
  std::vector<std::array<Ratios, 3>>
      ratios;  // The score, the null model's, and one over the other.
  ratios.reserve(models.size());
  for (std::size_t m = 0; m < models.size(); ++m) {
    ratios.push_back({Ratios(at, count + 1, of_score[m]), Ratios(at, count + 1, out.null.models[m]),
                      Ratios(at, count + 1, of_scaled[m])});
    models[m].out = {ratios[m][0].output(), ratios[m][1].output(), ratios[m][2].output()};
  }

  std::vector<HorizonSizes> sizes((count + 1) * strata);
  const auto finish = [&](std::size_t cell) {
    if (cell == of_score[0].count) return;
    // The mean rests on the events of its last horizon, and on the strata that are followed at all.
    for (std::size_t s = 0; cell == count && s < strata; ++s) {
      HorizonSizes& of_mean = sizes[count * strata + s] = sizes[at.latest * strata + s];
      for (std::size_t h = 0; h < count; ++h) of_mean.followed *= sizes[h * strata + s].followed;
    }
    const std::span<const HorizonSizes> own(sizes.data() + cell * strata, strata);
    const double whole[] = {1};
    const double optimism = cell < count ? null_optimism(own, own.data(), whole)
                                         : null_optimism(own, sizes.data(), {shares, count});
    for (const std::array<Ratios, 3>& of_model : ratios) {
      for (const Ratios& each : of_model)
        each.finish(cell, cell < count ? cell : at.latest, own.data(), AcrossStrata::kMean);
      if (optimism == 1) continue;
      of_model[1].scale_overall(cell, optimism);
      of_model[2].scale_overall(cell, 1 / optimism);
    }
    of_score.pair(cell, workers);
    of_scaled.pair(cell, workers);
  };
  evaluate_brier(at.sample, at.horizons, models, shares, sizes.data(), finish, workers);
  for (const FitOutput<HorizonCell>& each : out.scaled.models) complement(each, at.sample);
}

}  // namespace

void estimate_brier(const Sample& sample, const HorizonTimes& times,
                    std::span<const Predictions> models, const double* shares,
                    const BrierFitOutput& out, Workers& workers) {
  const bool needs_rows = out.score.models[0].by_row || models.size() > 1;
  const std::size_t sums = times.first.size() + 1;
  if (const LifeTable* table = table_for_horizons(sample, times, sums, needs_rows, workers)) {
    const CohortAtHorizons at(*table, times, workers);
    const OwnLosses own(table->view(), at.sample, at.horizons, models[0], shares, workers);
    return estimate_losses(sample, at, {{models[0], own.examples.data(), &own, {}}}, shares, out,
                           workers);
  }
  const AtHorizons at(sample, times, workers);
  std::vector<BrierModel> by_row;
  for (const Predictions& each : models) by_row.push_back({each, at.order.data(), nullptr, {}});
  estimate_losses(sample, at, by_row, shares, out, workers);
}

}  // namespace concordant
