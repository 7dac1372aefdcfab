#include "concordance/tolerant.hpp"

#include <algorithm>
#include <vector>

#include "base/buffer.hpp"
#include "concordance/concordance.hpp"
#include "horizon/markers.hpp"
#include "sort/sort.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {
namespace {

// What scikit-survival's conventions add to exact pair counts.
// Such ties do not chain, so no ranking expresses them. But few scores have a near neighbour, and
// only their rows need a second count.

// Comparable pairs whose scores differ by at most a tolerance, but do differ.
struct NearTies {
  std::int64_t concordant = 0;
  std::int64_t discordant = 0;
  double weighted_concordant = 0;  // By the event's time weight.
  double weighted_discordant = 0;
};

// The textbook Fenwick tree: rows by level.
class LevelCounts {
 public:
  explicit LevelCounts(std::size_t levels) : tree_(levels + 1) {}
  void add(std::size_t level) {
    for (std::size_t at = level + 1; at < tree_.size(); at += at & (0 - at)) ++tree_[at];
  }
  std::int64_t between(std::size_t low, std::size_t high) const { return below(high) - below(low); }

 private:
  std::int64_t below(std::size_t level) const {
    std::int64_t count = 0;
    for (; level > 0; level &= level - 1) count += tree_[level];
    return count;
  }
  std::vector<Row> tree_;
};

// The sample has one stratum and no options. `scores` ascend, and `positions` are theirs. With
// `single`, gaps are rounded to float32, as they are when float32 scores are subtracted.
// `time_weights` may be null.
NearTies count_near_ties(const SortedSample& sample, std::span<const double> scores,
                         const Row* positions, double tolerance, bool single,
                         const double* time_weights, Workers& workers) {
  const auto near = [=](double low, double high) {
    if (single) return static_cast<float>(high - low) <= static_cast<float>(tolerance);
    return high - low <= tolerance;
  };
  std::vector<double> levels;
  std::vector<std::int32_t> members;  // Positions.
  std::vector<Row> level_of_member;
  for (std::size_t first = 0, end = 0; first < scores.size(); first = end) {
    for (++end; end < scores.size() && scores[end] == scores[first];) ++end;
    const bool has_neighbour = (first > 0 && near(scores[first - 1], scores[first])) ||
                               (end < scores.size() && near(scores[first], scores[end]));
    if (!has_neighbour) continue;
    members.insert(members.end(), positions + first, positions + end);
    level_of_member.resize(members.size(), static_cast<Row>(levels.size()));
    levels.push_back(scores[first]);
  }

  std::vector<Range> bands(levels.size());
  for (std::size_t level = 0, low = 0, high = 0; level < levels.size(); ++level) {
    while (low < level && !near(levels[low], levels[level])) ++low;
    while (high < levels.size() && near(levels[level], levels[high])) ++high;
    bands[level] = {low, high};
  }

  const Buffer<Row> by_time(members.size());
  const Buffer<Mark> unused(members.size());
  sort_rows(std::span<const std::int32_t>(members), {}, by_time.data(), unused.data(), workers);

  // Backwards in time. An event's partners begin after the last event at its time.
  NearTies ties;
  LevelCounts later(levels.size());
  std::size_t waiting = members.size();
  std::size_t group_begin = sample.size();
  for (std::size_t i = members.size(); i-- > 0;) {
    if (i % 65536 == 0) workers.poll();
    const std::size_t position = members[by_time[i]];
    if (position < group_begin) {
      for (; waiting > i + 1; --waiting) later.add(level_of_member[by_time[waiting - 1]]);
      group_begin = position;
      while (!opens_group(sample.marks[group_begin])) --group_begin;
    }
    if (!is_event(sample.marks[position])) continue;
    const std::size_t level = level_of_member[by_time[i]];
    const std::int64_t below = later.between(bands[level].begin, level);
    const std::int64_t above = later.between(level + 1, bands[level].end);
    const double weight = time_weights ? time_weights[position] : 1;
    ties.concordant += below;
    ties.discordant += above;
    ties.weighted_concordant += weight * static_cast<double>(below);
    ties.weighted_discordant += weight * static_cast<double>(above);
  }
  return ties;
}

// Pairs of an event and a censoring at one time.
std::int64_t count_shared_times(const SortedSample& sample, Workers& workers) {
  const Mark* marks = sample.marks;
  const std::vector<Range> chunks =
      split_rows_at({0, sample.size()}, [=](std::size_t p) { return marks[p] & kNewValue; });
  return sum_over_tasks<std::int64_t>(chunks.size(), workers, [&](std::size_t chunk, unsigned) {
    std::int64_t pairs = 0;
    std::int64_t events = 0;
    for (std::size_t p = chunks[chunk].begin; p < chunks[chunk].end; ++p) {
      events = (marks[p] & kNewValue ? 0 : events) + is_event(marks[p]);
      pairs += events * !is_event(marks[p]);
    }
    return pairs;
  });
}

template <class Count>
TolerantCounts<Count> count(const Sample& sample, PairOptions options, const Column& score,
                            Count near_concordant, Count near_discordant, Workers& workers) {
  ConcordanceEstimate<Count> exact;
  estimate_concordance<Count>(sample, options, score, true, {&exact}, workers);
  return {exact.concordant - near_concordant, exact.discordant - near_discordant,
          exact.tied_risk + near_concordant + near_discordant};
}

}  // namespace

TolerantConcordance count_with_tolerance(const Sample& given, Key tau,
                                         std::span<const double> score, double tolerance,
                                         bool single, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const PairOptions uno{Weighting::kUno, tau};
  std::vector<double> event_weights;
  if (given.has_supplied_curve()) {
    const Pairs pairs(given, uno, workers);
    const PairWeights weights(sample, pairs.rule);
    event_weights.resize(sample.size());
    for (std::size_t p = 0; p < *pairs.rule.last; ++p) event_weights[p] = weights.as_event(p);
  }
  const Marker marker(sample, Column(score), {}, workers);
  const SortedMarker& sorted = marker.within_strata(workers);
  const std::span ascending(reinterpret_cast<const double*>(sorted.values.data()), sample.size());
  const NearTies near =
      count_near_ties(sample, ascending, sorted.positions.data(), tolerance, single,
                      event_weights.empty() ? nullptr : event_weights.data(), workers);

  TolerantConcordance found{count(given, {}, score, near.concordant, near.discordant, workers),
                            {},
                            count_shared_times(sample, workers)};
  if (given.has_supplied_curve()) {
    found.weighted =
        count(given, uno, score, near.weighted_concordant, near.weighted_discordant, workers);
  }
  return found;
}

std::optional<Key> find_event_without_weight(const Sample& given, Key limit, Workers& workers) {
  const SortedSample& sample = given.sorted(workers);
  const double* inverse = given.ipcw(workers).inverse.data();
  for (std::size_t p = 0, end = first_after(sample, 0, limit); p < end; ++p) {
    if (inverse[p] == 0 && is_event(sample.marks[p])) return sample.times()[p];
  }
  return {};
}

}  // namespace concordant
