// The rows that leave between a period's first and last event are visited one by one. Those that
// outlast it are too many to visit for every period, but each one's net is w f(score), where f is
// the weight of the period's events above that score minus the weight below. Let e be an event's
// weight, a and t the events' weights above minus below it and tied with it, and A and T the same
// among the squared weights Q of those rows. Summing over pairs of events gives
//
//   sum of w^2 f   = -sum of e A
//   sum of w^2 f^2 = E^2 Q - sum of e (2 a A + t T).
//
// Rows whose competing event came before the period are summed in the same way.
#include "concordance/by_period.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "concordance/score_set.hpp"
#include "inference/influence.hpp"
#include "pairs/events.hpp"
#include "timeline/arrange.hpp"

namespace concordant {
namespace {

struct PeriodSums {
  Term totals{};  // Net and comparable pairs.
  Moments<double> moments;
  EventSizes events;

  CONCORDANT_INLINE void add_products(Term term, double times) {
    moments.net_squared += times * term.numerator * term.numerator;
    moments.net_by_comparable += times * term.numerator * term.denominator;
    moments.comparable_squared += times * term.denominator * term.denominator;
  }

  PeriodSums& operator+=(const PeriodSums& other) {
    totals += other.totals;
    moments += other.moments;
    events += other.events;
    return *this;
  }

  CONCORDANT_INLINE PeriodEstimate record(const PeriodFinisher& finish) const {
    const auto [net, pairs] = totals;
    return finish(net, pairs, influence_from_moments(net, pairs, moments), events);
  }
};

template <class Weight>
struct Scratch {
  SetStorage<Weight> events, later, later_squared, competing, competing_squared;
  Buffer<Term> terms;
  Buffer<Stretch> stretches;
};

template <class Weight, class Set>
class Sweep {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  using Amount = typename Leaf<Weight>::Amount;

 public:
  // No stretch will end after `start`.
  Sweep(const SortedSample& sample, const Row* other_end, const PairRule& rule, const Rank* ranks,
        Range stratum, std::size_t start, Scratch<Weight>& scratch)
      : sample_(sample),
        other_end_(other_end),
        weights_(sample, rule),
        ranks_(ranks),
        stratum_(stratum),
        reached_(kWhole ? start : stratum.end),
        scratch_(scratch),
        events_(stratum.size(), scratch.events),
        later_(stratum.size(), scratch.later),
        later_squared_(kWhole ? 0 : stratum.size(), scratch.later_squared),
        has_competing_(rule.has_competing),
        competing_end_(has_competing_ ? rule.last[sample.stratum_of(stratum.begin)]
                                      : stratum.begin),
        competing_(has_competing_ ? stratum.size() : 0, scratch.competing),
        competing_squared_(has_competing_ && !kWhole ? stratum.size() : 0,
                           scratch.competing_squared) {
    for (std::size_t p = stratum.begin; p < competing_end_; ++p) change_competing(p, +1);
    if constexpr (kWhole) {
      later_.fill(ranks, {start, stratum.end}, [this](std::size_t p) { return as_partner(p); });
    }
  }

  // Stretches must come latest first.
  CONCORDANT_INLINE PeriodSums sums_of(Range rows) {
    go_back_to(rows.end);
    PeriodSums sums;
    if (rows.size() == 1 && !has_competing_) {
      const auto weight = static_cast<Weight>(as_event(rows.begin));
      add_outside_rows(squared(), weight, sums);
      add_outside_event(squared(), rows.begin, weight, {0, weight}, weight, sums);
      sums.add_products(add_event(rows.begin, sums), concentration(rows.begin));
      return sums;
    }
    Term* terms = scratch_.terms.at_least(rows.size());
    find_terms_as_partners(rows, terms);
    add_outlasting(rows, terms, sums);
    if (has_competing_) add_earlier_competing(rows, terms, sums);
    add_terms_as_events(rows, terms, sums);
    for (std::size_t i = 0; i < rows.size(); ++i)
      sums.add_products(terms[i], concentration(rows.begin + i));
    return sums;
  }

 private:
  CONCORDANT_INLINE Amount as_event(std::size_t p) const {
    if constexpr (kWhole) return is_event(sample_.marks[p]);
    return weights_.as_event(p);
  }
  CONCORDANT_INLINE Amount as_partner(std::size_t p) const {
    if constexpr (kWhole) return static_cast<Amount>(weights_.sign(p));
    return weights_.as_partner(p);
  }
  CONCORDANT_INLINE double concentration(std::size_t p) const {
    return kWhole ? 1 : sample_.concentration(p);
  }
  // The events at one time are not each other's partners.
  CONCORDANT_INLINE bool opens(std::size_t p) const { return opens_group(sample_.marks[p]); }
  CONCORDANT_INLINE const Set& squared() const { return kWhole ? later_ : later_squared_; }

  // For prefetching. Before the stratum or after it, any of its ranks will do.
  CONCORDANT_INLINE const Rank& soon(std::size_t p, int direction) const {
    return ranks_[std::clamp(p + direction * (kLookAhead / 2), stratum_.begin, stratum_.end - 1)];
  }

  CONCORDANT_INLINE void go_back_to(std::size_t position) {
    while (reached_ > position) {
      const std::size_t p = --reached_;
      later_.expect(soon(p, -1));
      later_squared_.expect(soon(p, -1));
      later_.add(ranks_[p], as_partner(p));
      if constexpr (!kWhole) {
        later_squared_.add(ranks_[p], as_partner(p) * sample_.weight(p) * concentration(p));
        at_risk_ += (as_partner(p) > 0) - (as_partner(p) < 0);
      }
    }
  }

  // The set's weight above this position's score minus that below, and all its weight.
  CONCORDANT_INLINE Term against(const Set& set, std::size_t p) const {
    const double above_minus_below = set.around(ranks_[p]).above_minus_below, total = set.total();
    return {above_minus_below, total};
  }
  CONCORDANT_INLINE Term with_events_so_far(std::size_t p) const {
    return against(events_, p) * as_partner(p);
  }

  CONCORDANT_INLINE void find_terms_as_partners(Range rows, Term* terms) {
    for (std::size_t p = rows.begin; p < rows.end;) {
      const std::size_t first = p;
      do {
        events_.expect(soon(p, +1));
        terms[p - rows.begin] = with_events_so_far(p);
      } while (++p < rows.end && !opens(p));
      for (std::size_t q = first; q < p; ++q) events_.add(ranks_[q], as_event(q));
    }
  }

  // `squared` has the squared weights of rows outside the period that pair with all its events.
  CONCORDANT_INLINE static void add_outside_rows(const Set& squared, double all_events,
                                                 PeriodSums& sums) {
    sums.moments.net_squared += all_events * all_events * squared.total();
    sums.moments.comparable_squared += all_events * all_events * squared.total();
  }

  // `in_period` has the weights of the period's events around this one.
  CONCORDANT_INLINE void add_outside_event(const Set& squared, std::size_t p, double weight,
                                           WeightsAround<Weight> in_period, double all_events,
                                           PeriodSums& sums) const {
    const WeightsAround<Weight> outside = squared.around(ranks_[p]);
    const double above_minus_below = outside.above_minus_below, equal = outside.equal;
    sums.moments.net_squared -=
        weight * (2 * above_minus_below * in_period.above_minus_below + equal * in_period.equal);
    sums.moments.net_by_comparable -= weight * all_events * above_minus_below;
  }

  CONCORDANT_INLINE void add_outlasting(Range rows, Term* terms, PeriodSums& sums) {
    add_outside_rows(squared(), events_.total(), sums);
    for (std::size_t p = rows.begin; p < rows.end; ++p) {
      events_.expect(soon(p, +1));
      squared().expect(soon(p, +1));
      add_outside_event(squared(), p, as_event(p), events_.around(ranks_[p]), events_.total(),
                        sums);
      if (is_entry(sample_.marks[p]) && other_end_[p] >= rows.end) {
        // A row that enters in the period has been counted as if it were there throughout.
        const Term throughout = with_events_so_far(p) * -1;
        sums.add_products(throughout, -concentration(p));
        terms[p - rows.begin] += throughout;
      }
    }
    events_.clear(rows.size(), [&](std::size_t i) { return ranks_[rows.begin + i]; });
  }

  CONCORDANT_INLINE void change_competing(std::size_t p, int sign) {
    if (!is_competing(sample_.marks[p])) return;
    const double weight = weights_.as_competing(p);
    competing_.add(ranks_[p], static_cast<Amount>(sign * weight));
    if constexpr (!kWhole)
      competing_squared_.add(ranks_[p], sign * weight * weight * concentration(p));
    competing_rows_ += sign * (weight > 0);
  }

  // The pairs of the period's events with earlier competing events.
  CONCORDANT_INLINE void add_earlier_competing(Range rows, Term* terms, PeriodSums& sums) {
    while (competing_end_ > rows.end) change_competing(--competing_end_, -1);
    while (competing_end_ > rows.begin) {
      const std::size_t p = --competing_end_;
      change_competing(p, -1);
      if (is_competing(sample_.marks[p])) {
        terms[p - rows.begin] += against(events_, p) * weights_.as_competing(p);
      } else if (is_event(sample_.marks[p])) {
        events_.add(ranks_[p], static_cast<Amount>(weights_.as_later_event(p)));
        // Weights that have been taken out leave a trace, which must not pass for a pair.
        const Term pairs =
            against(competing_, p) * (weights_.as_later_event(p) * (competing_rows_ > 0));
        const Term term{-pairs.numerator, pairs.denominator};
        terms[p - rows.begin] += term;
        sums.totals += term;
      }
    }
    if (competing_rows_ > 0) {
      const Set& squared = kWhole ? competing_ : competing_squared_;
      add_outside_rows(squared, events_.total(), sums);
      for (auto [p, end] = rows; p < end; ++p) {
        if (!is_event(sample_.marks[p])) continue;
        add_outside_event(squared, p, weights_.as_later_event(p), events_.around(ranks_[p]),
                          events_.total(), sums);
      }
    }
    events_.clear(rows.size(), [&](std::size_t i) { return ranks_[rows.begin + i]; });
  }

  // Returns its term as an event, which is nothing if it is none.
  CONCORDANT_INLINE Term add_event(std::size_t p, PeriodSums& sums) const {
    // Weights that cancel at entries leave a trace, which must not pass for a pair.
    const double weight = kWhole || at_risk_ > 0 ? as_event(p) : 0;
    const auto [above_minus_below, total] = against(later_, p);
    const Term term = Term{-above_minus_below, total} * weight;
    const double information = kWhole ? is_event(sample_.marks[p]) : weights_.information(p);
    sums.totals += term;
    sums.events.counted += is_event(sample_.marks[p]) * (kWhole ? 1 : sample_.copies(p));
    sums.events.weight += information;
    sums.events.squared_weight += information * information * concentration(p);
    return term;
  }

  CONCORDANT_INLINE void add_terms_as_events(Range rows, Term* terms, PeriodSums& sums) {
    for (std::size_t p = rows.end; p-- > rows.begin;) {
      terms[p - rows.begin] += add_event(p, sums);
      if (is_entry(sample_.marks[p]) && other_end_[p] < rows.end) {
        terms[p - rows.begin] += std::exchange(terms[other_end_[p] - rows.begin], Term{});
      }
      if (opens(p)) go_back_to(p);
    }
  }

  const SortedSample sample_;
  const Row* other_end_;
  const PairWeights weights_;
  const Rank* ranks_;
  const Range stratum_;
  std::size_t reached_;       // The positions from here on are in the two later sets.
  std::int64_t at_risk_ = 0;  // Rows with weight among those, unless weights are whole.
  Scratch<Weight>& scratch_;
  Set events_, later_, later_squared_;

  const bool has_competing_;
  std::size_t competing_end_;        // The competing events before here are in the next two sets.
  std::int64_t competing_rows_ = 0;  // Those of them that have weight.
  Set competing_, competing_squared_;
};

template <class Weight>
void fill_table(const SortedSample& sample, const Row* other_end, const PairRule& rule,
                const Rank* ranks, const Periods& periods, const PeriodFinisher& finish,
                PeriodEstimate* table, Workers& workers) {
  // A single stratum's sums are final, which saves holding them.
  std::vector<PeriodSums> pooled(sample.strata() > 1 ? periods.count() : 0);
  const auto write_all = [&](const auto& sums_of) {
    for_each_chunk(periods.count(), workers, [&](Range chunk) {
      for (std::size_t k = chunk.begin; k < chunk.end; ++k) table[k] = sums_of(k).record(finish);
    });
  };
  if (pooled.empty()) write_all([](std::size_t) { return PeriodSums{}; });

  PerWorker<Scratch<Weight>> scratch(workers);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Range stratum = sample.stratum(s), counted{stratum.begin, rule.last[s]};
    // Every part adds all later rows in the same order, so their number changes no result.
    const auto parts = periods.split(
        counted, std::min<std::size_t>(counted.size() / kMinChunk + 1, workers.count()));
    workers.for_each(parts.size(), [&](std::size_t part, unsigned worker) {
      Stretch* stretches = scratch[worker].stretches.at_least(parts[part].size());
      const std::size_t count = periods.find_stretches(parts[part], stretches);
      if (count == 0) return;
      with_set_type<Weight>(stratum.size(), [&]<class Set>(std::type_identity<Set>) {
        vectorised([&] {
          Sweep<Weight, Set> sweep(sample, other_end, rule, ranks, stratum,
                                   stretches[count - 1].end, scratch[worker]);
          for (std::size_t i = count; i-- > 0;) {
            const auto [begin, end, period] = stretches[i];
            const PeriodSums sums = sweep.sums_of({begin, end});
            if (pooled.empty()) {
              table[period] = sums.record(finish);
            } else {
              pooled[period] += sums;
            }
          }
        });
      });
    });
  }
  if (!pooled.empty()) write_all([&](std::size_t period) { return pooled[period]; });
}

}  // namespace

std::vector<Range> Periods::split(Range positions, std::size_t parts) const {
  std::vector<Range> found;
  std::size_t begin = positions.begin;
  for (std::size_t part = 1; part < parts && begin < positions.end; ++part) {
    const Key middle = time_[begin + (positions.end - begin) / (parts - part + 1)];
    const auto edge = std::lower_bound(edges_.begin(), edges_.end(), middle);
    if (edge == edges_.end()) break;
    const std::size_t end = first_after(time_, {begin, positions.end}, *edge);
    found.push_back({std::exchange(begin, end), end});
  }
  if (begin < positions.end) found.push_back({begin, positions.end});
  return found;
}

std::size_t Periods::find_stretches(Range positions, Stretch* const found) const {
  return time_.visit([=, edges = edges_, marks = marks_](const auto* time) {
    Stretch* next = found;
    std::size_t edge = 0;  // The first that is not before the latest event.
    for_each_batch(positions, [&](std::size_t begin, std::size_t size) {
      Row events[kBatch];
      std::size_t count = 0;
      for (std::size_t p = begin; p < begin + size; ++p) {
        events[count] = static_cast<Row>(p);
        count += is_event(marks[p]);
      }
      for (const Row p : std::span(events, count)) {
        const Key now = to_key(time[p]);
        if (now > edges.back()) return;
        if (now > edges[edge]) {
          if (now > edges[++edge]) {
            edge = std::lower_bound(edges.begin(), edges.end(), now) - edges.begin();
          }
          *next++ = {p, p, static_cast<Row>(edge - 1)};
        }
        if (edge > 0) next[-1].end = p + 1;
      }
    });
    return static_cast<std::size_t>(next - found);
  });
}

std::size_t list_event_times(const SortedSample& sample, const Row* last, std::uint64_t* times,
                             double* copies) {
  std::size_t count = 0;
  const Mark* const marks = sample.marks;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    for (std::size_t p = sample.bounds[s], end = last[s]; p < end; ++p) {
      times[count] = sample.time[p];
      if (copies) copies[count] = sample.copies(p);
      count += is_event(marks[p]);
    }
  }
  return count;
}

void fill_period_table(const SortedSample& sample, const Row* other_end, const PairRule& rule,
                       const Rank* ranks, const Periods& periods, const PeriodFinisher& finish,
                       PeriodEstimate* table, Workers& workers) {
  const auto fill = rule.in_whole_numbers(sample) ? fill_table<std::int32_t> : fill_table<double>;
  fill(sample, other_end, rule, ranks, periods, finish, table, workers);
}

}  // namespace concordant
