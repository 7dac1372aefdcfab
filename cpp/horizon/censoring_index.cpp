#include "horizon/censoring_index.hpp"

#include "base/matrix.hpp"
#include "inference/covariance.hpp"
#include "inference/normal.hpp"
#include "sort/ranking.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// This share of the information's mean diagonal is added to its diagonal, for models that rank
// alike.
constexpr double kRidge = 1e-3;

// Arrays in this file begin at the stratum's first position.

// The normal quantile of mid-rank / (n + 1). A row counts as often as it outweighs the lightest.
Buffer<double> normal_scores(const Timeline& sample, const SortedMarker& marker, Range stratum,
                             Workers& workers) {
  const std::size_t size = stratum.size();
  const std::span<const Row> positions = marker.positions.span().subspan(stratum.begin, size);
  const RankedWeights ranked(sample.weights, sample.counts, positions);
  const Ranking<std::uint64_t> ranking(marker.values.span().subspan(stratum.begin, size),
                                       ranked.weights(), ranked.counts());
  Buffer<double> scores(size);
  const auto chunks = split_rows_at({0, size}, [&](std::size_t i) { return ranking.is_new(i); });
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    for (auto [first, end] = chunks[chunk]; first < end;) {
      Range ties{first, first + 1};
      while (ties.end < end && !ranking.is_new(ties.end)) ++ties.end;
      const double half = (ranking.weight(ties) + ranking.lightest()) / 2;
      const double score = normal_quantile(ranking.weight({0, ties.begin}) + half,
                                           ranking.weight({ties.end, size}) + half);
      for (; first < ties.end; ++first) scores[positions[first] - stratum.begin] = score;
    }
  });
  return scores;
}

// Each row's weight times the Nelson-Aalen hazard of censoring over its time at risk. At a shared
// time, events leave first.
Buffer<double> expected_censorings(const Timeline& sample, Range stratum, std::size_t reached) {
  Buffer<double> expected(stratum.size());
  double hazard = 0;
  const auto pass_time = [&](const RiskSet& set) {
    const double before = hazard;
    hazard += set.censored * reciprocal(set.survivors);
    for (auto [p, end] = set.positions; p < end; ++p) {
      const double cumulative = is_censored(sample.marks[p]) ? hazard : before;
      expected[p - stratum.begin] = sample.weight(p) * cumulative;
    }
  };
  for_each_risk_set(sample, stratum, pass_time, reached);
  for (std::size_t p = reached; p < stratum.end; ++p)
    expected[p - stratum.begin] = sample.weight(p) * hazard;
  return expected;
}

template <class TermAt>
double sum_up_to(std::size_t size, Workers& workers, const TermAt& term_at) {
  return sum_over_chunks<double>({0, size}, workers, [&](Range chunk) {
    double sum = 0;
    for (auto [i, end] = chunk; i < end; ++i) sum += term_at(i);
    return sum;
  });
}

// The Cox model's coefficients after one step. They are 0 if no one is censored.
std::vector<double> newton_step(const Timeline& sample, Range stratum, std::size_t reached,
                                const std::vector<Buffer<double>>& scores, Workers& workers) {
  const std::size_t size = stratum.size(), models = scores.size();
  const Buffer<double> expected = expected_censorings(sample, stratum, reached);
  const double total = sum_up_to(size, workers, [&](std::size_t i) { return expected[i]; });

  // The information is the sum of the products of these columns.
  std::vector<Buffer<double>> deviations;
  std::vector<const double*> columns;
  std::vector<double> gradient;
  for (const Buffer<double>& score : scores) {
    const auto weighted = [&](std::size_t i) { return expected[i] * score[i]; };
    const double mean = sum_up_to(size, workers, weighted) * reciprocal(total);
    gradient.push_back(sum_up_to(reached - stratum.begin, workers, [&](std::size_t i) {
      const std::size_t p = stratum.begin + i;
      return is_censored(sample.marks[p]) * sample.weight(p) * (score[i] - mean);
    }));
    double* column = deviations.emplace_back(size).data();
    for_each_chunk(size, workers, [&](Range chunk) {
      for (auto [i, end] = chunk; i < end; ++i)
        column[i] = std::sqrt(expected[i]) * (score[i] - mean);
    });
    columns.push_back(column);
  }
  std::vector<double> information(models * models), unused(models * models);
  fill_covariance(columns, size, {information.data(), unused.data()}, workers);

  double trace = 0;
  for (std::size_t a = 0; a < models; ++a) trace += information[a * models + a];
  for (std::size_t a = 0; a < models; ++a)
    information[a * models + a] += kRidge * trace / static_cast<double>(models);
  Cholesky factor(std::move(information), std::vector<double>(models), workers);
  return factor.complete() ? factor.solve(gradient) : std::vector<double>(models);
}

}  // namespace

Buffer<Key> censoring_index(const Timeline& sample, Range stratum,
                            std::span<const SortedMarker* const> markers, std::size_t reached,
                            Workers& workers) {
  std::vector<Buffer<double>> scores;
  for (const SortedMarker* marker : markers)
    scores.push_back(normal_scores(sample, *marker, stratum, workers));
  const std::vector<double> coefficients = newton_step(sample, stratum, reached, scores, workers);

  // The index rises with risk, so that models which rank alike get the groups that each would
  // alone.
  const double sign = std::accumulate(coefficients.begin(), coefficients.end(), 0.0) < 0 ? -1 : 1;
  Buffer<Key> index(stratum.size());
  for_each_chunk(stratum.size(), workers, [&](Range chunk) {
    for (auto [i, end] = chunk; i < end; ++i) {
      double sum = 0;
      for (std::size_t a = 0; a < scores.size(); ++a) sum += coefficients[a] * scores[a][i];
      index[i] = to_key(sign * sum);
    }
  });
  return index;
}

}  // namespace concordant
