#include "horizon/brier_sums.hpp"

#include <vector>

#include "horizon/own_losses.hpp"

namespace concordant {
namespace {

// The model's loss over the null model's. The incidence minimises the latter, so that estimating it
// has no first-order effect.
HorizonMetric losses(Predictions predictions, const Row* rows, const OwnLosses* own) {
  return [=](const StratumAtHorizon& stratum, Term* terms, Workers& workers) {
    const double incidence = stratum.sizes.incidence();
    const double as_case = predictions.of_survival ? 0 : 1;  // What a perfect prediction would be.
    const PredictedColumn column = predictions.columns[stratum.horizon];
    const auto term_of = [=, last = stratum.positions.end - 1, horizon = stratum.horizon](
                             std::size_t p, CaseControlWeight weight) {
      const auto square = [](double x) { return x * x; };
      prefetch(&column[rows[std::min(p + kLookAhead, last)]]);
      const double predicted = column[rows[p]];
      const Term of_case{square(as_case - predicted), square(1 - incidence)};
      const Term of_control{square(1 - as_case - predicted), square(incidence)};
      Term term = of_case * weight.as_case() + of_control * weight.as_control();
      if (own) term.numerator += own->at(horizon)[p].sum;
      return term;
    };
    return sum_of_terms(term_of)(stratum, terms, workers);
  };
}

// Divides both losses by N.
class Means {
 public:
  Means(const Timeline& sample, Workers& workers)
      : sample_(sample), sizes_(sample.strata()), size_terms_(sample.size()) {
    for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers&) {
      sizes_[s] = fill_size_terms(sample, stratum, size_terms_.data());
    });
  }

  // Only the strata that are followed count. The others' terms must be 0.
  void record(std::size_t cell, const HorizonSizes* sizes, const Term* terms,
              const BrierModel& model, Workers& workers) const {
    const BrierOutput& out = model.out;
    const CellResiduals* own = model.own ? model.own->at(cell) : nullptr;
    std::vector<double> fewer_sizes;
    std::vector<CellResiduals> fewer_own;
    for (std::size_t s = 0; s < sample_.strata(); ++s) {
      const std::size_t at = cell * sample_.strata() + s;
      out.score.totals[at] = {out.relative.totals[at].numerator, sizes_[s] * sizes[s].followed};
      out.null.totals[at] = {out.relative.totals[at].denominator, sizes_[s] * sizes[s].followed};
      if (sizes[s].followed > 0 || !out.score.wants(cell)) continue;
      if (fewer_sizes.empty()) {
        fewer_sizes.assign(size_terms_.span().begin(), size_terms_.span().end());
        if (own) fewer_own.assign(own, own + sample_.size());
      }
      const Range lost = sample_.stratum(s);
      std::fill_n(fewer_sizes.begin() + lost.begin, lost.size(), 0);
      if (own) std::fill_n(fewer_own.begin() + lost.begin, lost.size(), CellResiduals{});
    }
    if (!fewer_own.empty()) own = fewer_own.data();
    const double* size = fewer_sizes.empty() ? size_terms_.data() : fewer_sizes.data();
    const auto of_score = [=](std::size_t p) { return Term{terms[p].numerator, size[p]}; };
    const auto of_null = [=](std::size_t p) { return Term{terms[p].denominator, size[p]}; };
    out.score.record(sample_, cell, of_score, workers, own);
    out.null.record(sample_, cell, of_null, workers);
    out.relative.record(sample_, cell, [=](std::size_t p) { return terms[p]; }, workers, own);
  }

 private:
  const Timeline& sample_;
  std::vector<double> sizes_;
  Buffer<double> size_terms_;
};

// The horizons' weighted sum, over the strata that are followed to all of them. `summed` has its
// terms, if any are wanted.
void record_sum(const Timeline& sample, std::size_t horizons, const double* shares,
                const HorizonSizes* sizes, const Means& means, const BrierModel& model,
                Term* summed, Workers& workers) {
  const std::size_t strata = sample.strata();
  Term* totals = model.out.relative.totals;
  std::vector<HorizonSizes> throughout(strata, {.followed = 1});
  for (std::size_t s = 0; s < strata; ++s) {
    Term total{};
    for (std::size_t h = 0; h < horizons; ++h) {
      total += totals[h * strata + s] * shares[h];
      throughout[s].followed *= sizes[h * strata + s].followed;
    }
    totals[horizons * strata + s] = total * throughout[s].followed;
    if (throughout[s].followed == 0 && summed)
      std::fill_n(summed + sample.bounds[s], sample.stratum(s).size(), Term{});
  }
  means.record(horizons, throughout.data(), summed, model, workers);
}

}  // namespace

void evaluate_brier(const FollowedSample& sample, const Horizons& horizons,
                    std::span<const BrierModel> models, const double* shares, HorizonSizes* sizes,
                    const std::function<void(std::size_t)>& finish, Workers& workers) {
  const Means means(sample, workers);
  const std::size_t strata = sample.strata();
  const bool with_terms = models[0].out.score.wanted > 0;
  std::vector<Buffer<Term>> summed(models.size());
  for (Buffer<Term>& each : summed) {
    if (models[0].out.score.wants(horizons.count)) each = Buffer<Term>(sample.size());
  }

  // Horizons run in rounds, so that their terms are summed in one order whatever the threads.
  const std::size_t at_once = horizons_at_once(horizons.count, models.size(), workers);
  PerWorker<HorizonWork> work(workers);
  std::vector<Buffer<Term>> terms(at_once * models.size());
  for (std::size_t first = 0; first < horizons.count; first += at_once) {
    const std::size_t count = std::min(at_once, horizons.count - first);
    for_each_or_share(count * models.size(), 1, workers,
                      [&](std::size_t task, Workers& task_workers, unsigned worker) {
                        const std::size_t h = first + task / models.size();
                        const BrierModel& model = models[task % models.size()];
                        std::vector<HorizonSizes> own_sizes(strata);
                        const Term* found = work[worker].run(
                            sample, horizons, h, losses(model.predictions, model.rows, model.own),
                            with_terms, own_sizes.data(), model.out.relative.totals + h * strata,
                            task_workers);
                        means.record(h, own_sizes.data(), found, model, task_workers);
                        if (task % models.size() == 0)
                          std::copy(own_sizes.begin(), own_sizes.end(), sizes + h * strata);
                        if (summed[0].data()) work[worker].swap_terms(terms[task]);
                      });
    for_each_chunk(summed[0].span().size(), workers, [&](Range chunk) {
      for (std::size_t task = 0; task < count * models.size(); ++task) {
        const std::size_t h = first + task / models.size();
        const Term* of_horizon = terms[task].data();
        Term* sums = summed[task % models.size()].data();
        if (h == 0) std::fill(sums + chunk.begin, sums + chunk.end, Term{});
        const double share = shares[h];
        for (std::size_t p = chunk.begin; p < chunk.end; ++p) sums[p] += of_horizon[p] * share;
      }
    });
    for (std::size_t h = first; h < first + count; ++h) finish(h);
  }
  for (std::size_t m = 0; m < models.size(); ++m)
    record_sum(sample, horizons.count, shares, sizes, means, models[m], summed[m].data(), workers);
  finish(horizons.count);
}

}  // namespace concordant
