#include "censoring/score_groups.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "sort/ranking.hpp"

namespace concordant {
namespace {

constexpr double kMostGroups = 50;

// Whole weights count as repeated rows, but one very light row must not make the groups tiny.
std::size_t group_count(const Ranking<std::uint64_t>& ranking) {
  const double by_weight = std::cbrt(ranking.total() / ranking.lightest());
  const double by_rows = 2 * std::cbrt(static_cast<double>(ranking.rows_with_weight()));
  return static_cast<std::size_t>(
      std::clamp(std::round(std::min(by_weight, by_rows)), 1.0, kMostGroups));
}

// The last positions with weight in a group.
struct Ending {
  std::optional<std::size_t> censored, event;

  void join(const Ending& other) {
    censored = std::max(censored, other.censored);
    event = std::max(event, other.event);
  }
  bool reaches(std::size_t reached) const { return censored >= reached || event >= reached; }
  bool is_known(const SortedSample& sample, std::size_t reached) const {
    if (reaches(reached)) return true;
    return event && (!censored || sample.times()[*event] > sample.times()[*censored]);
  }
};

std::vector<Ending> find_endings(const SortedSample& sample, Range stratum, const Row* group_of,
                                 std::size_t count, std::size_t reached) {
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
std::vector<Row> merge_neighbours(const SortedSample& sample, const std::vector<Ending>& endings,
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

// Writes each position's group before merging, and returns how those are merged.
std::vector<Row> cut_stratum(const SortedSample& sample, Range stratum, const Row* positions,
                             const std::uint64_t* values, std::size_t reached, Row* group_of,
                             Workers& team) {
  const std::span<const Row> own(positions + stratum.begin, stratum.size());
  const RankedWeights sizes(sample.weights, sample.counts, own);
  const Ranking<std::uint64_t> ranking({values + stratum.begin, own.size()}, sizes.weights(),
                                       sizes.counts());
  const std::vector<Range> groups = ranking.equal_groups(group_count(ranking));
  for (Row group = 0; group < groups.size(); ++group) {
    for (const Row p : own.subspan(groups[group].begin, groups[group].size())) group_of[p] = group;
    team.poll();
  }
  return merge_neighbours(sample, find_endings(sample, stratum, group_of, groups.size(), reached),
                          reached);
}

}  // namespace

CensoringGroups group_by_score(const SortedSample& sample, const Row* positions,
                               const std::uint64_t* values, const Row* reached, Workers& workers) {
  const Buffer<Row> group_of(sample.size());
  std::vector<std::vector<Row>> merged(sample.strata());
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& team) {
    merged[s] = cut_stratum(sample, stratum, positions, values, reached[s], group_of.data(), team);
  });
  Row count = 0;
  for (std::vector<Row>& numbers : merged) {
    for (Row& number : numbers) number += count;
    if (!numbers.empty()) count = numbers.back() + 1;
  }
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& team) {
    for_each_chunk(stratum, team, [numbers = merged[s].data(), all = group_of.data()](Range chunk) {
      for (std::size_t p = chunk.begin; p < chunk.end; ++p) all[p] = numbers[all[p]];
    });
  });
  return {sample, group_of.data(), count, workers};
}

}  // namespace concordant
