#include "horizon/score_groups.hpp"

#include <cmath>
#include <optional>

#include "base/matrix.hpp"
#include "horizon/markers.hpp"
#include "inference/covariance.hpp"
#include "inference/normal.hpp"
#include "sort/cuts.hpp"
#include "sort/ranking.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// One index for several models: the combination of their normal scores that best predicts
// censoring. It is one Newton step of a Cox model for censoring, from no effect.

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

// The index of each of the stratum's positions, as the key of a double, for censoring before the
// position `reached`. It is 0 throughout if the markers tell nothing of that.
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

constexpr double kMostGroups = 50;
constexpr double kFewestInGroup = 20;
// Whole weights count as repeated rows, but one very light row must not make the groups tiny.
constexpr double kMostRepeats = 8;

// The stratum's rows, each counted as often as it outweighs the lightest.
double repeated_rows(const Timeline& sample, Range stratum) {
  if (!sample.weights) return static_cast<double>(stratum.size());
  constexpr double kRounding = 1e-12;
  Sum total;
  double rows = 0, lightest = std::numeric_limits<double>::infinity();
  for (auto [p, end] = stratum; p < end; ++p) {
    const double weight = sample.weights[p], copies = sample.copies(p);
    total += weight;
    rows += copies * (weight > 0);
    lightest = std::min(lightest, weight > 0 ? weight / copies : lightest);
  }
  return std::min(total.value() / lightest * (1 + kRounding), kMostRepeats * rows);
}

std::size_t group_count(double rows) {
  const double count = std::min({std::round(std::cbrt(rows)), rows / kFewestInGroup, kMostGroups});
  return static_cast<std::size_t>(std::max(count, 1.0));
}

// The last positions with weight in a group.
struct Ending {
  std::optional<std::size_t> censored, event;

  void join(const Ending& other) {
    censored = std::max(censored, other.censored);
    event = std::max(event, other.event);
  }
  bool reaches(std::size_t reached) const { return censored >= reached || event >= reached; }
  bool is_known(const Timeline& sample, std::size_t reached) const {
    if (reaches(reached)) return true;
    return event && (!censored || sample.times()[*event] > sample.times()[*censored]);
  }
};

std::vector<Ending> find_endings(const Timeline& sample, Range stratum,
                                 const std::uint8_t* group_of, std::size_t count,
                                 std::size_t reached) {
  std::vector<Ending> endings(count);
  std::size_t unsettled = count;
  for (std::size_t p = stratum.end; p-- > stratum.begin && unsettled > 0;) {
    Ending& ending = endings[group_of[p]];
    if (sample.weight(p) == 0 || ending.reaches(reached)) continue;
    std::optional<std::size_t>& last =
        is_censored(sample.marks[p]) ? ending.censored : ending.event;
    if (!last) last = p;
    unsettled -= p >= reached;
  }
  return endings;
}

// For each group, the number of the one that it is merged into.
std::vector<Row> merge_neighbours(const Timeline& sample, const std::vector<Ending>& endings,
                                  std::size_t reached) {
  struct Merged {
    std::size_t first;
    Ending ending;
  };
  std::vector<Merged> merged;
  const auto is_open = [&] { return !merged.back().ending.is_known(sample, reached); };
  for (std::size_t group = 0; group < endings.size(); ++group) {
    if (merged.empty() || !is_open()) merged.push_back({group, {}});
    merged.back().ending.join(endings[group]);
  }
  for (; merged.size() > 1 && is_open(); merged.pop_back()) {
    merged[merged.size() - 2].ending.join(merged.back().ending);
  }
  std::vector<Row> numbers(endings.size());
  for (Row number = 0; number < merged.size(); ++number) {
    std::fill(numbers.begin() + merged[number].first, numbers.end(), number);
  }
  return numbers;
}

void cut_keys(std::span<const Key> keys, NumberKind kind, const double* weights, std::size_t count,
              std::uint8_t* group_of, Workers& workers) {
  std::vector<Key> limits = cuts_of_equal_groups(keys, weights, count, workers);
  limits.erase(std::unique(limits.begin(), limits.end()), limits.end());
  const Cuts cuts(std::move(limits), kind);
  for_each_chunk(keys.size(), workers, [&](Range chunk) {
    for_each_batch(chunk, [&](std::size_t begin, std::size_t size) {
      Row groups[kBatch];
      cuts.find_codes(keys.subspan(begin, size), groups);
      for (std::size_t i = 0; i < size; ++i)
        group_of[begin + i] = static_cast<std::uint8_t>(groups[i]);
    });
  });
}

}  // namespace

void ScoreGrouping::cut(const SharedMarkers& markers, std::span<const Range> at_horizon,
                        Workers& workers) {
  std::vector<const SortedMarker*> sorted;  // Only an index needs them.
  for (const auto& marker : markers) {
    if (markers.size() > 1) sorted.push_back(&marker->within_strata(workers));
  }
  std::vector<std::uint8_t> group_of(sample_.size());
  counts_.resize(sample_.strata());
  for_each_stratum(sample_, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    if (cut_by_.empty()) counts_[s] = group_count(repeated_rows(sample_, stratum));
    if (counts_[s] == 1) return;
    const double* weights = sample_.weights ? sample_.weights + stratum.begin : nullptr;
    const auto cut_by = [&](std::span<const Key> keys, NumberKind kind) {
      cut_keys(keys, kind, weights, counts_[s], group_of.data() + stratum.begin, task_workers);
    };
    if (sorted.empty())
      return cut_by(markers[0]->keys().subspan(stratum.begin, stratum.size()), markers[0]->kind());
    const auto index = censoring_index(sample_, stratum, sorted, at_horizon[s].begin, task_workers);
    cut_by(index.span(), NumberKind::kFloat);
  });
  if (group_of != equal_group_) groups_ = nullptr;
  equal_group_ = std::move(group_of);
  cut_by_ = markers;
}

SharedGroups ScoreGrouping::groups(const SharedMarkers& markers, std::span<const Range> at_horizon,
                                   Workers& workers) {
  // An index depends on the horizon, even where its markers do not.
  if (markers.size() > 1 || markers != cut_by_) cut(markers, at_horizon, workers);
  std::vector<std::vector<Row>> merged(sample_.strata());
  for_each_stratum(sample_, workers, [&](std::size_t s, Range stratum, Workers&) {
    const std::size_t reached = at_horizon[s].begin;
    const auto endings = find_endings(sample_, stratum, equal_group_.data(), counts_[s], reached);
    merged[s] = merge_neighbours(sample_, endings, reached);
  });
  Row count = 0;
  for (std::vector<Row>& numbers : merged) {
    for (Row& number : numbers) number += count;
    count = numbers.back() + 1;
  }
  if (groups_ && merged == merged_) return groups_;

  groups_ = nullptr;
  merged_ = std::move(merged);
  const Buffer<Row> group_of(sample_.size());
  for_each_stratum(sample_, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    const auto number = [numbers = merged_[s].data()](std::uint8_t group) {
      return numbers[group];
    };
    for_each_chunk(stratum, task_workers, [&](Range chunk) {
      const std::uint8_t* first = equal_group_.data() + chunk.begin;
      std::transform(first, first + chunk.size(), group_of.data() + chunk.begin, number);
    });
  });
  return groups_ = std::make_shared<CensoringGroups>(sample_, group_of.data(), count, workers);
}

}  // namespace concordant
