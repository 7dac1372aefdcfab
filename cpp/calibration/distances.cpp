#include "calibration/distances.hpp"

#include <numeric>

#include "inference/estimate.hpp"
#include "sort/sort.hpp"

namespace concordant {
namespace {

constexpr double kWindow = 0.05;  // A quantile moves with the rows within this share of it.

struct Summary {
  std::array<double, kDistances> estimates{kNaN, kNaN, kNaN};
  std::array<double, 2> sparsities{};  // How fast each quantile grows with its level.
};

Summary summarise(const RankedRisks& rows, std::span<const double> distances, Workers& workers) {
  const auto total = sum_over_chunks<double>(rows.all(), workers, [&](Range chunk) {
    double sum = 0;
    for (auto [i, end] = chunk; i < end; ++i) sum += rows.weight(i) * distances[i];
    return sum;
  });
  if (std::isnan(total)) return {};

  const Buffer<Row> order(rows.size());
  const Buffer<Mark> marks(rows.size());
  sort_rows(distances, {}, order.data(), marks.data(), workers);
  const RankedWeights sizes(rows.weights(), rows.counts(), order.span());
  const Ranking<Row> ranking(order.span(), sizes.weights(), sizes.counts());
  const auto quantile = [&](double level) {
    return ranking.quantile(level, rows.all(), [&](std::size_t i) { return distances[order[i]]; });
  };
  const auto sparsity = [&](double level) {
    return (quantile(level + kWindow) - quantile(level - kWindow)) / (2 * kWindow);
  };
  return {
      {total / ranking.total(), quantile(kDistanceQuantiles[0]), quantile(kDistanceQuantiles[1])},
      {sparsity(kDistanceQuantiles[0]), sparsity(kDistanceQuantiles[1])}};
}

// Were the curve known, the distances would still vary with the predictions that a study draws.
SquareMatrix covariance_of_predictions(const RankedRisks& rows, const double* distances,
                                       const Summary& summary, Workers& workers) {
  const auto part_of = [&, per_weight = 1 / rows.ranking().total()](std::size_t i) {
    const double share = rows.weight(i) * per_weight;
    Coefficients part{share * (distances[i] - summary.estimates[0])};
    for (std::size_t q = 0; q < 2; ++q) {
      const double excess = kDistanceQuantiles[q] - (distances[i] <= summary.estimates[q + 1]);
      part[q + 1] = share * excess * summary.sparsities[q];
    }
    return part;
  };
  static_assert(kDistances <= kWidest);
  return rows.covariance(rows.all(), part_of, workers);
}

struct Gap {
  double value;  // Observed less predicted.
  double share;
};

// For each distance and each gap, how fast the one grows with the other.
std::array<std::vector<double>, kDistances> slopes_in(const std::vector<Gap>& gaps) {
  std::vector<std::size_t> order(gaps.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(gaps[a].value) < std::abs(gaps[b].value);
  });
  std::array<std::vector<double>, kDistances> slopes;
  slopes.fill(std::vector<double>(gaps.size()));
  double below = 0;
  for (const std::size_t j : order) {
    const double sign = gaps[j].value < 0 ? -1 : 1, up_to = below + gaps[j].share;
    slopes[0][j] = sign * gaps[j].share;
    for (std::size_t q = 0; q < 2; ++q) {
      const double within = std::min(up_to, kDistanceQuantiles[q] + kWindow) -
                            std::max(below, kDistanceQuantiles[q] - kWindow);
      slopes[q + 1][j] = sign * std::max(within, 0.0) / (2 * kWindow);
    }
    below = up_to;
  }
  return slopes;
}

// The delta method. `slopes` has the curve's points first, and then its sketch.
double propagate(const ObservedCurve& curve, const std::vector<double>& slopes) {
  auto slope = slopes.begin();
  double variance = 0;
  for (const ObservedGroup& point : curve.points)
    variance += std::pow(*slope++ * point.group.std_error, 2);
  if (!curve.fit) return variance;
  Coefficients gradient{};
  for (const Level level : curve.sketch) {
    const double link = to_link(level.predicted), fitted = curve.fit->model(link);
    const double along_link = *slope++ * std::exp(fitted - std::exp(fitted));
    const Coefficients x = curve.fit->model.basis(link);
    for (std::size_t a = 0; a < kWidest; ++a) gradient[a] += along_link * x[a];
  }
  for (std::size_t a = 0; a < kWidest; ++a)
    variance += gradient[a] * dot(curve.fit->covariance[a], gradient);
  return variance;
}

}  // namespace

ObservedGroup observe_group(const RankedRisks& rows, Range some, Workers& workers) {
  const double weight = rows.ranking().weight(some), lowest = rows.risk(some.begin);
  const auto excess = sum_over_chunks<double>(some, workers, [&](Range chunk) {
    double sum = 0;
    for (auto [i, end] = chunk; i < end; ++i) sum += rows.weight(i) * (rows.risk(i) - lowest);
    return sum;
  });
  const RoleSizes sizes = rows.sizes(some, workers);
  const double observed = sizes.all() > 0 ? sizes.cases / sizes.all() : kNaN;

  const double of_case = sizes.controls * reciprocal(sizes.all()) * reciprocal(sizes.all());
  const double of_control = sizes.cases * reciprocal(sizes.all()) * reciprocal(sizes.all());
  const auto part_of = [&](std::size_t i) {
    const CaseControlWeight role = rows.role(i);
    return Coefficients{role.as_case() * of_case - role.as_control() * of_control};
  };
  const double variance = rows.covariance(some, part_of, workers)[0][0];
  const double trials =
      variance > 0 ? observed * (1 - observed) / variance
                   : effective_count(sizes.all(), sizes.squared_cases + sizes.squared_controls);
  return {some,
          {lowest + excess * reciprocal(weight), weight / rows.ranking().total(), observed,
           std::sqrt(variance), trials}};
}

std::array<Measured, kDistances> measure_distances(const RankedRisks& rows,
                                                   const ObservedCurve& curve, Range inner,
                                                   const double* links, Workers& workers) {
  const Buffer<double> distances(rows.size());
  for_each_chunk(inner, workers, [&](Range chunk) {
    if (!curve.fit)
      return std::fill(distances.data() + chunk.begin, distances.data() + chunk.end, kNaN);
    for_each_batch(chunk, [&](std::size_t begin, std::size_t size) {
      vectorised([&rows, begin, size, batch = links + (begin - inner.begin), to = &distances[begin],
                  model = curve.fit->model] {
        double observed[kBatch];
        for (std::size_t i = 0; i < size; ++i) observed[i] = model(batch[i]);
        to_hazards(observed, size);
        to_risks(observed, size);
        for (std::size_t i = 0; i < size; ++i) to[i] = std::abs(observed[i] - rows.risk(begin + i));
      });
    });
  });
  std::vector<Gap> gaps;
  for (const auto& [of_point, group] : curve.points) {
    gaps.push_back({group.observed - group.predicted, group.share});
    std::fill_n(distances.data() + of_point.begin, of_point.size(), std::abs(gaps.back().value));
  }
  for (const auto [predicted, share] : curve.sketch) {
    gaps.push_back({from_link(curve.fit->model(to_link(predicted))) - predicted, share});
  }

  const Summary summary = summarise(rows, distances.span(), workers);
  std::array<Measured, kDistances> found;
  if (std::isnan(summary.estimates[0])) return found;
  const auto slopes = slopes_in(gaps);
  const SquareMatrix drawn = covariance_of_predictions(rows, distances.data(), summary, workers);
  for (std::size_t d = 0; d < kDistances; ++d) {
    found[d] = {summary.estimates[d], std::sqrt(propagate(curve, slopes[d]) + drawn[d][d]),
                std::sqrt(drawn[d][d])};
  }
  return found;
}

}  // namespace concordant
