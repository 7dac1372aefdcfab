#include "horizon/brier.hpp"

#include "horizon/losses_by_cell.hpp"

namespace concordant {
namespace {

// The model's loss over the null model's. The incidence minimises the latter, so that estimating it
// has no first-order effect. `predicted` and `residuals` are by slot, and the latter may be null.
HorizonMetric losses(const double* predicted, bool is_survival, const CellResiduals* residuals) {
  return [=](const CasesAndControls& at, std::size_t stratum, Term* terms, Workers& workers) {
    const double incidence = at.sizes[stratum].incidence();
    const double for_case = is_survival ? 0 : 1;  // What a perfect prediction would be.
    const auto term_of = [=](std::size_t slot, CaseControlWeight weight) {
      const auto square = [](double x) { return x * x; };
      const Term of_case{square(for_case - predicted[slot]), square(1 - incidence)};
      const Term of_control{square(1 - for_case - predicted[slot]), square(incidence)};
      Term term = of_case * weight.as_case() + of_control * weight.as_control();
      if (residuals) term.numerator += residuals[slot].sum;
      return term;
    };
    return sum_of_terms(term_of)(at, stratum, terms, workers);
  };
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

// The factor on the null score over the strata that are followed. One stratum is left as it is.
double null_optimism(std::span<const HorizonSizes> sizes, std::span<const NullLoss> losses) {
  NullLoss all;
  std::size_t strata = 0;
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    if (!sizes[s].is_followed) continue;
    ++strata;
    all = {all.apparent + losses[s].apparent, all.hidden + losses[s].hidden};
  }
  return strata > 1 && all.apparent > 0 ? 1 + all.hidden / all.apparent : 1;
}

// N, by which both losses are divided, and each slot's term in it. With entry it is estimated.
class Population {
 public:
  Population(const Timeline& cohort, Workers& workers) {
    if (!cohort.has_entry()) return;
    inflow_.resize(cohort.strata());
    inflow_terms_ = Buffer<double>(cohort.size());
    for_each_stratum(cohort, workers, [&](std::size_t s, Range stratum, Workers&) {
      inflow_[s] = fill_inflow_terms(cohort, stratum, inflow_terms_.data());
    });
  }

  double size(const WeightedCohort& at, std::size_t stratum) const {
    if (!at.sizes[stratum].is_followed) return 0;
    return inflow_.empty() ? at.sizes[stratum].weight : inflow_[stratum];
  }

  // Null if all are 1. They are 0 in strata that are not followed.
  const double* terms(const WeightedCohort& at, std::vector<double>& room) const {
    const double* all = inflow_.empty() ? at.timeline.weights : inflow_terms_.data();
    for (std::size_t s = 0; s < at.sizes.size(); ++s) {
      if (at.sizes[s].is_followed) continue;
      if (room.empty() && all) room.assign(all, all + at.timeline.size());
      room.resize(at.timeline.size(), 1);
      std::fill_n(room.begin() + at.timeline.bounds[s], at.timeline.stratum(s).size(), 0);
    }
    return room.empty() ? all : room.data();
  }

 private:
  std::vector<double> inflow_;
  Buffer<double> inflow_terms_;
};

// Takes one horizon after another, and then writes their weighted mean.
class BrierScores {
 public:
  BrierScores(const Horizons& horizons, const Timeline& cohort, const double* shares,
              const BrierOutput& out, Workers& workers)
      : horizons_(horizons),
        shares_(shares),
        null_(out.null),
        score_(horizons.sample, out.score),
        scaled_(horizons.sample, out.scaled),
        workers_(workers),
        population_(cohort, workers),
        integrals_(score_[0].count > horizons.size() ? out.score.models.size() : 0),
        null_losses_(cohort.strata()),
        is_followed_throughout_(cohort.strata(), true) {}

  // predicted_by(model) gives its probabilities by slot.
  void add_horizon(std::size_t h, const CasesAndControls& at,
                   const std::function<Buffer<double>(std::size_t)>& predicted_by,
                   const CellResiduals* residuals = nullptr) {
    std::vector<NullLoss> null_losses(at.sizes.size());
    for (std::size_t s = 0; s < at.sizes.size(); ++s) {
      null_losses[s].add(at.sizes[s], 1);
      null_losses_[s].add(at.sizes[s], shares_[h]);
      is_followed_throughout_[s] &= at.sizes[s].is_followed;
    }
    const double optimism = null_optimism(at.sizes, null_losses);
    const bool is_survival = !horizons_.models->options.high_is_risk;
    for (std::size_t m = 0; m < null_.models.size(); ++m) {
      const Buffer<double> predicted = predicted_by(m);
      sums_.find(at, losses(predicted.data(), is_survival, residuals), score_[m].needs_influence(),
                 workers_);
      finish(h, m, at, sums_.totals, sums_.terms, optimism, residuals);
      if (!integrals_.empty()) add_to_integral(integrals_[m], at, shares_[h]);
    }
    pair(h);
    if (!latest_ || horizons_.times[h].last > latest_time_) {
      latest_ = at.without_groups();
      latest_time_ = horizons_.times[h].last;
    }
  }

  // The mean rests on the events of its last horizon, and on the strata that are followed at all.
  void finish_mean(CellResiduals* residuals = nullptr) {
    if (integrals_.empty()) return;
    WeightedCohort& at = *latest_;
    for (std::size_t s = 0; s < at.sizes.size(); ++s) {
      at.sizes[s].is_followed = is_followed_throughout_[s];
      if (at.sizes[s].is_followed) continue;
      const auto [begin, end] = at.timeline.stratum(s);
      if (residuals) std::fill(residuals + begin, residuals + end, CellResiduals{});
      for (auto& [totals, terms] : integrals_) {
        totals[s] = {};
        if (terms.data()) std::fill(terms.data() + begin, terms.data() + end, Term{});
      }
    }
    const double optimism = null_optimism(at.sizes, null_losses_);
    for (std::size_t m = 0; m < integrals_.size(); ++m) {
      const auto& [totals, terms] = integrals_[m];
      finish(horizons_.size(), m, at, totals, terms.data(), optimism, residuals);
    }
    pair(horizons_.size());
  }

 private:
  // A model's weighted sum over horizons. Terms are by position, since each horizon may have slots
  // of its own.
  struct Integral {
    std::vector<Term> totals;
    Buffer<Term> terms;
  };

  void add_to_integral(Integral& integral, const WeightedCohort& at, double share) const {
    const bool is_first = integral.totals.empty();
    integral.totals.resize(sums_.totals.size());
    for (std::size_t s = 0; s < sums_.totals.size(); ++s)
      integral.totals[s] += sums_.totals[s] * share;
    if (!sums_.terms) return;
    if (is_first) integral.terms = Buffer<Term>(at.timeline.size());
    const Row* slots = at.groups ? at.groups->slots.data() : nullptr;
    const auto add = [=, from = sums_.terms, to = integral.terms.data()](Range chunk) {
      if (is_first) std::fill(to + chunk.begin, to + chunk.end, Term{});
      for (auto [p, end] = chunk; p < end; ++p) {
        const Term* term = from + (slots ? slots[p] : p);
        prefetch_next_line(term);
        to[p] += *term * share;
      }
    };
    for_each_chunk(at.timeline.size(), workers_, add);
  }

  // From the model's loss over the null model's.
  void finish(std::size_t index, std::size_t model, const WeightedCohort& at,
              std::span<const Term> totals, const Term* terms, double optimism,
              const CellResiduals* residuals) const {
    std::vector<double> room;
    const double* size_terms = terms ? population_.terms(at, room) : nullptr;
    const auto finish_mean_of = [&](double Term::* loss, const EstimateOutput<HorizonEstimate>& out,
                                    const CellResiduals* of_loss) {
      std::vector<Term> means;
      for (std::size_t s = 0; s < totals.size(); ++s)
        means.push_back({totals[s].*loss, population_.size(at, s)});
      const auto term_at = [=](std::size_t slot) {
        return Term{terms[slot].*loss, size_terms ? size_terms[slot] : 1};
      };
      finish_ratio(at, means, term_at, AcrossStrata::kMean, out, workers_, of_loss);
    };
    const auto null = null_.models[model].only(index), scaled = scaled_[model].only(index);
    finish_mean_of(&Term::numerator, score_[model].only(index), residuals);
    finish_mean_of(&Term::denominator, null, nullptr);
    const auto term_at = [=](std::size_t slot) { return terms[slot]; };
    finish_ratio(at, totals, term_at, AcrossStrata::kMean, scaled, workers_, residuals);
    if (optimism != 1) {
      scale_overall(at.timeline, optimism, null, workers_);
      scale_overall(at.timeline, 1 / optimism, scaled, workers_);
    }
    const auto complement = [](HorizonEstimate& each) {
      each.common.estimate = 1 - each.common.estimate;
    };
    complement(*scaled.overall);
    for (std::size_t s = 0; scaled.strata && s < totals.size(); ++s)
      complement(scaled.strata[s * scaled.stratum_stride]);
  }

  void pair(std::size_t index) const {
    score_.pair(index, workers_);
    scaled_.pair(index, workers_);
  }

  const Horizons& horizons_;
  const double* shares_;
  const ModelsOutput<HorizonEstimate>& null_;
  const Pairing<HorizonEstimate> score_, scaled_;
  Workers& workers_;
  const Population population_;
  RatioSums sums_;

  // For the mean over horizons.
  std::vector<Integral> integrals_;    // By model; empty if the mean is not wanted.
  std::vector<NullLoss> null_losses_;  // By stratum.
  std::vector<Flag> is_followed_throughout_;
  std::optional<WeightedCohort> latest_;
  Key latest_time_ = 0;
};

void estimate_from_table(const LifeTable& table, const Horizons& horizons, const double* shares,
                         const BrierOutput& out, Workers& workers) {
  std::vector<CasesAndControls> at;
  at.reserve(horizons.size());
  for (const Horizon& horizon : horizons.times) at.emplace_back(table, horizon, workers);
  LossesByCell by_cell(table.view(), at, *horizons.models, shares, workers);
  BrierScores scores(horizons, table.view(), shares, out, workers);
  for (std::size_t h = 0; h < horizons.size(); ++h) {
    const auto of_examples = [&](std::size_t) { return by_cell.predicted_for_examples(h); };
    scores.add_horizon(h, at[h], of_examples, by_cell.residuals(h));
  }
  scores.finish_mean(by_cell.residuals(horizons.size()));
}

}  // namespace

void estimate_brier(const Horizons& horizons, const double* shares, const BrierOutput& out,
                    Workers& workers) {
  const bool needs_rows = out.score.models[0].by_row || horizons.models->size() > 1;
  if (const LifeTable* table = horizons.table(horizons.size() + 1, needs_rows, workers))
    return estimate_from_table(*table, horizons, shares, out, workers);

  BrierScores scores(horizons, horizons.sample.sorted(workers), shares, out, workers);
  horizons.for_each(workers, [&](std::size_t h, const AtHorizon& at) {
    scores.add_horizon(h, at, [&](std::size_t model) {
      const auto as_given = [&marker = *at.markers[model]](std::size_t p) {
        return marker.probability(p);
      };
      return by_slot(at.groups.get(), at.timeline.size(), as_given, workers);
    });
  });
  scores.finish_mean();
}

}  // namespace concordant
