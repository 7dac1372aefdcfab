#include "horizon/brier.hpp"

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
                             std::size_t p, RoleWeight weight) {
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
  Means(const Timeline& sample, const BrierOutput& out, Workers& workers)
      : sample_(sample), out_(out), sizes_(sample.strata()), size_terms_(sample.size()) {
    for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers&) {
      sizes_[s] = fill_size_terms(sample, stratum, size_terms_.data());
    });
  }

  // Only the strata that are followed count. The others' terms must be 0.
  void record(std::size_t cell, const HorizonSizes* sizes, const Term* terms, const OwnLosses* all,
              Workers& workers) const {
    const OwnParts* own = all ? all->at(cell) : nullptr;
    std::vector<double> fewer_sizes;
    std::vector<OwnParts> fewer_own;
    for (std::size_t s = 0; s < sample_.strata(); ++s) {
      const std::size_t at = cell * sample_.strata() + s;
      out_.score.totals[at] = {out_.relative.totals[at].numerator, sizes_[s] * sizes[s].followed};
      out_.null.totals[at] = {out_.relative.totals[at].denominator, sizes_[s] * sizes[s].followed};
      if (sizes[s].followed > 0 || !out_.score.wants(cell)) continue;
      if (fewer_sizes.empty()) {
        fewer_sizes.assign(size_terms_.span().begin(), size_terms_.span().end());
        if (own) fewer_own.assign(own, own + sample_.size());
      }
      const Range lost = sample_.stratum(s);
      std::fill_n(fewer_sizes.begin() + lost.begin, lost.size(), 0);
      if (own) std::fill_n(fewer_own.begin() + lost.begin, lost.size(), OwnParts{});
    }
    if (!fewer_own.empty()) own = fewer_own.data();
    const double* size = fewer_sizes.empty() ? size_terms_.data() : fewer_sizes.data();
    const auto of_score = [=](std::size_t p) { return Term{terms[p].numerator, size[p]}; };
    const auto of_null = [=](std::size_t p) { return Term{terms[p].denominator, size[p]}; };
    out_.score.record(sample_, cell, of_score, workers, own);
    out_.null.record(sample_, cell, of_null, workers);
    out_.relative.record(sample_, cell, [=](std::size_t p) { return terms[p]; }, workers, own);
  }

 private:
  const Timeline& sample_;
  const BrierOutput& out_;
  std::vector<double> sizes_;
  Buffer<double> size_terms_;
};

}  // namespace

void evaluate_brier(const FollowedSample& sample, const Horizons& horizons, Predictions predictions,
                    const Row* rows, const OwnLosses* own, const double* shares,
                    HorizonSizes* sizes, const BrierOutput& out, Workers& workers) {
  const Means means(sample, out, workers);
  const std::size_t strata = sample.strata();
  const bool with_terms = out.score.wanted > 0;
  Buffer<Term> summed;
  if (out.score.wants(horizons.count)) summed = Buffer<Term>(sample.size());

  // Horizons run in rounds, so that their terms are summed in one order whatever the threads.
  const std::size_t lanes = horizons.count >= workers.count() ? workers.count() : 1;
  const HorizonMetric metric = losses(predictions, rows, own);
  std::vector<HorizonWork> work(lanes);
  std::vector<const Term*> terms(lanes);
  for (std::size_t first = 0; first < horizons.count; first += lanes) {
    const std::size_t count = std::min(lanes, horizons.count - first);
    for_each_or_share(count, 1, workers, [&](std::size_t lane, Workers& crew, unsigned) {
      const std::size_t h = first + lane;
      terms[lane] = work[lane].run(sample, horizons, h, metric, with_terms, sizes + h * strata,
                                   out.relative.totals + h * strata, crew);
      means.record(h, sizes + h * strata, terms[lane], own, crew);
    });
    for_each_chunk(summed.span().size(), workers, [&](Range chunk) {
      Term* sums = summed.data();
      if (first == 0) std::fill(sums + chunk.begin, sums + chunk.end, Term{});
      for (std::size_t lane = 0; lane < count; ++lane) {
        const Term* of_lane = terms[lane];
        const double share = shares[first + lane];
        for (std::size_t p = chunk.begin; p < chunk.end; ++p) sums[p] += of_lane[p] * share;
      }
    });
  }

  std::vector<HorizonSizes> throughout(strata, {.followed = 1});
  for (std::size_t s = 0; s < strata; ++s) {
    Term total{};
    for (std::size_t h = 0; h < horizons.count; ++h) {
      total += out.relative.totals[h * strata + s] * shares[h];
      throughout[s].followed *= sizes[h * strata + s].followed;
    }
    out.relative.totals[horizons.count * strata + s] = total * throughout[s].followed;
    if (throughout[s].followed == 0 && summed.data())
      std::fill_n(summed.data() + sample.bounds[s], sample.stratum(s).size(), Term{});
  }
  means.record(horizons.count, throughout.data(), summed.data(), own, workers);
}

}  // namespace concordant
