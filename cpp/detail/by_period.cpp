// The rows that leave within a period are visited one by one. Those that outlast it are too many to
// visit for every period, but each one's net is w f(score), where f is the balance of the period's
// events. With e for an event's weight, and its standings among the events and among the squared
// weights Q of those rows, summing over pairs of events gives
//
//   sum of w^2 f   = -sum of e * balance in Q
//   sum of w^2 f^2 = E^2 Q - sum of e * (2 * balance * balance in Q + equal * equal in Q).
#include "detail/by_period.hpp"

#include <utility>

#include "inference/influence.hpp"

namespace concordant {
namespace {

// From a period's first event in one stratum to the period's end.
struct Stretch {
  Range positions;
  std::size_t period;
};

std::vector<Stretch> find_stretches(const Sample& sample, Range counted, const Periods& periods) {
  const std::span<const Key> edges = periods.edges;
  std::vector<Stretch> stretches;
  std::size_t edge = 0;  // The first that is not before the current time.
  periods.time.visit([&](const auto* time) {
    for (std::size_t p = counted.begin; p < counted.end;) {
      if (!is_event(sample.marks[p])) {
        ++p;
        continue;
      }
      const Key now = to_key(time[p]);
      const bool is_next = edge + 1 < edges.size() && edges[edge] < now && now <= edges[edge + 1];
      edge = is_next ? edge + 1 : std::lower_bound(edges.begin(), edges.end(), now) - edges.begin();
      if (edge == edges.size()) return;
      const std::size_t first = p;
      for (const Key end = edges[edge]; p < counted.end && to_key(time[p]) <= end;) ++p;
      if (edge > 0) stretches.push_back({{first, p}, edge - 1});
    }
  });
  return stretches;
}

template <class Weight>
struct Scratch {
  SetStorage<Weight> events, later, later_squared;
  Buffer<Term> terms;
};

template <class Weight, class Set>
class Sweep {
  static constexpr bool kWhole = std::is_integral_v<Weight>;

 public:
  Sweep(const Sample& sample, const Row* other_end, const PairRule& rule, const Place* places,
        Range stratum, Scratch<Weight>& scratch)
      : sample_(sample),
        other_end_(other_end),
        rule_(rule),
        places_(places),
        offset_(static_cast<Row>(stratum.begin)),
        reached_(stratum.end),
        scratch_(scratch),
        events_(stratum.size(), scratch.events),
        later_(stratum.size(), scratch.later),
        later_squared_(kWhole ? 0 : stratum.size(), scratch.later_squared) {}

  // Stretches must come latest first.
  CONCORDANT_INLINE void add(Range rows, PeriodSums& out) {
    go_back_to(rows.end);
    PeriodSums sums = out;
    Term* terms = scratch_.terms.at_least(rows.size());
    find_terms_as_partners(rows, terms);
    add_outlasting(rows, terms, sums);
    add_terms_as_events(rows, terms, sums);
    for (std::size_t i = 0; i < rows.size(); ++i) add_products(terms[i], 1, sums);
    out = sums;
  }

 private:
  CONCORDANT_INLINE Place place(std::size_t p) const {
    return {places_[p].own - offset_, places_[p].first - offset_, places_[p].last - offset_};
  }
  CONCORDANT_INLINE double as_event(std::size_t p) const {
    if constexpr (kWhole) return is_event(sample_.marks[p]);
    return is_event(sample_.marks[p]) ? sample_.weight(p) * rule_.event_factor(p) : 0;
  }
  // An entry withdraws its row from the events before it.
  CONCORDANT_INLINE double as_partner(std::size_t p) const {
    if constexpr (kWhole) return 1;
    return is_entry(sample_.marks[p]) ? -sample_.weight(p) : sample_.weight(p);
  }
  // The events at one time are not each other's partners.
  CONCORDANT_INLINE bool opens(std::size_t p) const { return opens_group(sample_.marks[p]); }

  CONCORDANT_INLINE static void add_products(Term term, double sign, PeriodSums& sums) {
    sums.net_squared += sign * term.numerator * term.numerator;
    sums.net_by_comparable += sign * term.numerator * term.denominator;
    sums.comparable_squared += sign * term.denominator * term.denominator;
  }

  CONCORDANT_INLINE void go_back_to(std::size_t position) {
    while (reached_ > position) {
      const std::size_t p = --reached_;
      later_.add(place(p), as_partner(p));
      if constexpr (kWhole) continue;
      later_squared_.add(place(p), as_partner(p) * sample_.weight(p));
      at_risk_ += (as_partner(p) > 0) - (as_partner(p) < 0);
    }
  }

  CONCORDANT_INLINE Term with_events_so_far(std::size_t p) const {
    return Term{events_.standing(place(p)).balance, events_.total()} * as_partner(p);
  }

  CONCORDANT_INLINE void find_terms_as_partners(Range rows, Term* terms) {
    for (std::size_t p = rows.begin; p < rows.end;) {
      const std::size_t first = p;
      do {
        terms[p - rows.begin] = with_events_so_far(p);
      } while (++p < rows.end && !opens(p));
      for (std::size_t q = first; q < p; ++q) events_.add(place(q), as_event(q));
    }
  }

  CONCORDANT_INLINE void add_outlasting(Range rows, Term* terms, PeriodSums& sums) {
    const Set& squared = kWhole ? later_ : later_squared_;
    const double all_events = events_.total();
    sums.net_squared += all_events * all_events * squared.total();
    sums.comparable_squared += all_events * all_events * squared.total();
    for (std::size_t p = rows.begin; p < rows.end; ++p) {
      const Standing own = events_.standing(place(p)), outside = squared.standing(place(p));
      const double weight = as_event(p);
      sums.net_squared -= weight * (2 * own.balance * outside.balance + own.equal * outside.equal);
      sums.net_by_comparable -= weight * all_events * outside.balance;
      if (!kWhole && is_entry(sample_.marks[p]) && other_end_[p] >= rows.end) {
        // It has been counted as if it were there throughout.
        const Term throughout = with_events_so_far(p) * -1;
        add_products(throughout, -1, sums);
        terms[p - rows.begin] += throughout;
      }
    }
    for (std::size_t p = rows.begin; p < rows.end; ++p) events_.erase(place(p));
  }

  CONCORDANT_INLINE void add_terms_as_events(Range rows, Term* terms, PeriodSums& sums) {
    for (std::size_t p = rows.end; p-- > rows.begin;) {
      // Weights that cancel at entries leave a trace, which must not pass for a pair.
      const double weight = kWhole || at_risk_ > 0 ? as_event(p) : 0;
      const Term term = Term{-later_.standing(place(p)).balance, later_.total()} * weight;
      terms[p - rows.begin] += term;
      sums.net += term.numerator;
      sums.comparable += term.denominator;
      double say = is_event(sample_.marks[p]);
      if constexpr (!kWhole) say *= sample_.weight(p) * (rule_.say ? rule_.say[p] : 1);
      sums.events += is_event(sample_.marks[p]);
      sums.weight += say;
      sums.squared_weight += say * say;
      if (!kWhole && is_entry(sample_.marks[p]) && other_end_[p] < rows.end) {
        terms[p - rows.begin] += std::exchange(terms[other_end_[p] - rows.begin], Term{});
      }
      if (opens(p)) go_back_to(p);
    }
  }

  const Sample sample_;
  const Row* other_end_;
  const PairRule rule_;
  const Place* places_;
  Row offset_;
  std::size_t reached_;       // The positions from here on are in the two later sets.
  std::int64_t at_risk_ = 0;  // Rows with weight among those, unless weights are whole.
  Scratch<Weight>& scratch_;
  Set events_, later_, later_squared_;
};

template <class Weight>
void add_sums(const Sample& sample, const Row* other_end, const PairRule& rule, const Place* places,
              const Periods& periods, PeriodSums* sums, Workers& workers) {
  PerWorker<Scratch<Weight>> scratch(workers);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Range stratum = sample.stratum(s);
    const auto stretches = find_stretches(sample, {stratum.begin, rule.last[s]}, periods);
    // Every part adds all later rows in the same order, so their number changes no result.
    const std::size_t parts =
        std::min<std::size_t>({stratum.size() / kMinChunk + 1, workers.count(), stretches.size()});
    const auto first_of = [&](std::size_t part) {
      const auto is_earlier = [=](const Stretch& each) {
        return each.positions.begin < stratum.begin + part * stratum.size() / parts;
      };
      return std::partition_point(stretches.begin(), stretches.end(), is_earlier);
    };
    workers.for_each(parts, [&](std::size_t part, unsigned worker) {
      with_set_type<Weight>(stratum.size(), [&]<class Set>(std::type_identity<Set>) {
        Sweep<Weight, Set> sweep(sample, other_end, rule, places, stratum, scratch[worker]);
        for (auto each = first_of(part + 1), first = first_of(part); each != first;) {
          --each;
          sweep.add(each->positions, sums[each->period]);
        }
      });
    });
  }
}

}  // namespace

void add_period_sums(const Sample& sample, const Row* other_end, const PairRule& rule,
                     const Place* places, const Periods& periods, PeriodSums* sums,
                     Workers& workers) {
  const bool is_whole = rule.in_whole_numbers(sample) && !sample.has_entry();
  (is_whole ? add_sums<std::int32_t> : add_sums<double>)(sample, other_end, rule, places, periods,
                                                         sums, workers);
}

}  // namespace concordant
