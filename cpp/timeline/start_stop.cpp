#include "timeline/start_stop.hpp"

#include <algorithm>
#include <cmath>

#include "timeline/arrange.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

constexpr Row kNone = ~Row{0};
constexpr double kFewestHandovers = 10;  // Fewer rows may meet by chance.
constexpr double kImbalance = 0.05;

// Some of the times at which rows enter, and how many do.
struct Entries {
  std::vector<Range> times;
  double rows = 0;

  void add(Range time, double entered) {
    times.push_back(time);
    rows += entered;
  }
};

double copies_with_weight(const SortedSample& sample, std::size_t position) {
  return static_cast<double>(sample.rows_with_weight(position));
}

}  // namespace

std::optional<std::vector<Succession>> find_successions(const SortedSample& sample) {
  struct Cluster {
    Row open_rows = 0;
    Row last_exit = kNone;  // A position.
  };
  std::vector<Cluster> clusters(sample.unit_count);
  std::vector<Succession> found;
  std::size_t overlapping = 0, adjoining = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Range stratum = sample.stratum(s);
    for (std::size_t begin = stratum.begin, end = begin; begin < stratum.end; begin = end) {
      // At one time, rows leave before others enter.
      do {
        if (is_entry(sample.marks[end]) || sample.weight(end) == 0) continue;
        Cluster& cluster = clusters[sample.units[end]];
        cluster = {cluster.open_rows - 1, static_cast<Row>(end)};
      } while (++end < stratum.end && !(sample.marks[end] & kNewValue));

      for (std::size_t p = begin; p < end; ++p) {
        if (!is_entry(sample.marks[p]) || sample.weight(p) == 0) continue;
        Cluster& cluster = clusters[sample.units[p]];
        if (cluster.open_rows++ > 0) {
          ++overlapping;
        } else if (cluster.last_exit != kNone && cluster.last_exit >= stratum.begin) {
          adjoining += cluster.last_exit >= begin;
          found.push_back({sample.order[cluster.last_exit], sample.order[p]});
        }
      }
    }
  }
  if (overlapping > 0 && overlapping >= adjoining) return {};
  return found;
}

Handovers::Handovers(const SortedSample& sample, Key horizon) : sample_(sample) {
  Entries late, balanced;
  double all_censored = 0;
  bool has_newcomers = false;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const std::size_t reached = first_after(sample, s, horizon, true);
    bool has_anyone_left = false;
    for_each_risk_set(sample, sample.stratum(s), [&](const RiskSet& set) {
      double entered = 0, censored = 0;
      for (auto [p, end] = set.positions; p < end; ++p) {
        entered += is_entry(sample.marks[p]) * copies_with_weight(sample, p);
        censored += is_censored(sample.marks[p]) * copies_with_weight(sample, p);
      }
      has_anyone_left |= censored > 0 || set.all_events() > 0;
      has_newcomers |= has_anyone_left && entered > censored;
      if (!has_anyone_left || set.positions.begin >= reached) return;
      all_censored += censored;
      if (entered == 0) return;
      late.add(set.positions, entered);
      if (std::abs(entered - censored) <= kImbalance * censored)
        balanced.add(set.positions, entered);
    });
  }
  // If subjects also enter late, or rows are missing, some new scores prove nothing. Most of the
  // censored must then give way to one, at times when about as many enter as leave.
  Entries& suspect = has_newcomers ? balanced : late;
  most_new_scores_ = has_newcomers ? all_censored / 2 : 0;
  if (suspect.rows >= kFewestHandovers && suspect.rows > all_censored / 2)
    times_ = std::move(suspect.times);
}

bool Handovers::change(const double* scores, double tolerance, double precision) const {
  struct Score {
    double value, copies;
    bool operator<(const Score& other) const { return value < other.value; }
  };
  std::vector<Score> entering, leaving;
  double new_scores = 0;
  for (const Range time : times_) {
    entering.clear();
    leaving.clear();
    for (auto [p, end] = time; p < end; ++p) {
      // A NaN that another thread has written meanwhile would break the sort.
      const double value = scores[sample_.order[p]];
      const Score score{std::isnan(value) ? 0 : value, copies_with_weight(sample_, p)};
      if (is_entry(sample_.marks[p])) entering.push_back(score);
      if (is_censored(sample_.marks[p])) leaving.push_back(score);
    }
    std::sort(entering.begin(), entering.end());
    std::sort(leaving.begin(), leaving.end());
    auto next = leaving.begin();
    for (auto [value, unmatched] : entering) {
      const double reach = std::isinf(value) ? 0 : tolerance + precision * std::abs(value);
      while (unmatched > 0 && next != leaving.end() && next->value <= value + reach) {
        const double matched = next->value < value - reach ? 0 : std::min(unmatched, next->copies);
        unmatched -= matched;
        next->copies -= matched;
        if (unmatched > 0) ++next;
      }
      new_scores += unmatched;
    }
  }
  return new_scores > most_new_scores_;
}

}  // namespace concordant
