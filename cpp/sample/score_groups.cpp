#include "sample/score_groups.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "sort/sort.hpp"

namespace concordant {
namespace {

constexpr double kMostGroups = 50;
constexpr double kFewestInGroup = 20;
// Whole weights count as repeated rows, but one very light row must not make the groups tiny.
constexpr double kMostRepeats = 8;

std::size_t group_count(const Ranking<std::uint64_t>& ranking) {
  constexpr double kRounding = 1e-12;
  const double rows = std::min(ranking.total() / ranking.lightest() * (1 + kRounding),
                               kMostRepeats * static_cast<double>(ranking.rows_with_weight()));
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

std::vector<Ending> find_endings(const Timeline& sample, Range stratum, const Row* group_of,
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

// Writes each position's group before merging, and returns how those are merged.
std::vector<Row> cut_ranking(const Timeline& sample, Range stratum, const RankedScores& ranked,
                             std::size_t reached, Row* group_of, Workers& task_workers) {
  const Ranking<std::uint64_t>& ranking = ranked.ranking();
  const std::vector<Range> groups = ranking.equal_groups(group_count(ranking));
  for (Row group = 0; group < groups.size(); ++group) {
    for (auto [i, end] = groups[group]; i < end; ++i) group_of[ranked.positions[i]] = group;
    task_workers.poll();
  }
  return merge_neighbours(sample, find_endings(sample, stratum, group_of, groups.size(), reached),
                          reached);
}

std::vector<Row> cut_stratum(const Timeline& sample, Range stratum,
                             std::span<const ScoreOrder> models, std::size_t reached, Row* group_of,
                             Workers& task_workers) {
  const RankedScores first = models.front().within(sample, stratum);
  if (models.size() == 1 || group_count(first.ranking()) == 1)
    return cut_ranking(sample, stratum, first, reached, group_of, task_workers);

  const Buffer<double> index = censoring_index(sample, stratum, models, reached, task_workers);
  const Buffer<Row> positions(stratum.size());
  const Buffer<Mark> marks(stratum.size());
  const Buffer<Key> keys(stratum.size());
  const Column column(std::span<const double>(index.span()));
  sort_rows(column, {}, positions.data(), marks.data(), task_workers);
  for_each_chunk(stratum.size(), task_workers, [&](Range chunk) {
    const std::span<Row> own = positions.span().subspan(chunk.begin, chunk.size());
    column.gather(own, keys.data() + chunk.begin);
    for (Row& each : own) each += static_cast<Row>(stratum.begin);
  });
  const RankedScores by_index(sample, positions.span(), keys.data());
  return cut_ranking(sample, stratum, by_index, reached, group_of, task_workers);
}

}  // namespace

CensoringGroups group_by_score(const Timeline& sample, std::span<const ScoreOrder> models,
                               const Row* reached, Workers& workers) {
  const Buffer<Row> group_of(sample.size());
  std::vector<std::vector<Row>> merged(sample.strata());
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    merged[s] = cut_stratum(sample, stratum, models, reached[s], group_of.data(), task_workers);
  });
  Row count = 0;
  for (std::vector<Row>& numbers : merged) {
    for (Row& number : numbers) number += count;
    if (!numbers.empty()) count = numbers.back() + 1;
  }
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    for_each_chunk(stratum, task_workers,
                   [numbers = merged[s].data(), all = group_of.data()](Range chunk) {
                     for (std::size_t p = chunk.begin; p < chunk.end; ++p) all[p] = numbers[all[p]];
                   });
  });
  return {sample, group_of.data(), count, workers};
}

}  // namespace concordant
