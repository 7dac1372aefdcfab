#include "horizon/score_groups.hpp"

#include <cmath>
#include <optional>

#include "horizon/censoring_index.hpp"
#include "sort/cuts.hpp"
#include "sort/ranking.hpp"

namespace concordant {
namespace {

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
