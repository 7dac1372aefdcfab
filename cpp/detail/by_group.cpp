// Each pair of groups is swept on its own rows, so K groups cost about K passes over the sample.
#include "detail/by_group.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include "pairs/censoring_series.hpp"

namespace concordant {
namespace {

// A position, as the sweeps read it.
struct Member {
  Row position;
  Row turn;  // The same for the events at one time, which are not each other's partners.
  Place place;
};

// Each group's members in the order of the sample.
class Roster {
 public:
  Roster(const Sample& sample, const Place* places, Groups groups)
      : members_(sample.size()), starts_(groups.count + 1) {
    for (std::size_t p = 0; p < sample.size(); ++p) ++starts_[groups.of_position[p] + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Row> next = starts_;
    Row turn = 0;
    for (Row p = 0; p < sample.size(); ++p) {
      turn += opens_group(sample.marks[p]);
      members_[next[groups.of_position[p]]++] = {p, turn, places[p]};
    }
  }
  std::span<const Member> of(std::size_t group) const {
    return members_.span().subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  Buffer<Member> members_;
  std::vector<Row> starts_;
};

// Some members, and where each one's net and comparable pairs are added.
struct Side {
  std::span<const Member> members;
  Term* terms;

  Side within(Range positions) const {
    const auto first_at = [&](std::size_t position) -> std::size_t {
      const auto is_before = [=](const Member& each) { return each.position < position; };
      return std::partition_point(members.begin(), members.end(), is_before) - members.begin();
    };
    const std::size_t first = first_at(positions.begin);
    return {members.subspan(first, first_at(positions.end) - first), terms + first};
  }
};

// The pairs of an earlier and a later member. `sign` is 1 if the earlier should have the higher
// score. Returns what they would weigh if none cancelled another.
template <class Set, class OfEarlier, class OfLater>
CONCORDANT_INLINE double add_pairs_between(Set& set, Side earlier, const OfEarlier& of_earlier,
                                           Side later, const OfLater& of_later, double sign) {
  const auto first = earlier.members, second = later.members;
  double gross = 0;
  std::size_t i = 0, j = 0;
  for (; j < second.size(); ++j) {
    for (; i < first.size() && first[i].turn < second[j].turn; ++i) {
      set.add(first[i].place, of_earlier(first[i].position));
    }
    const double weight = of_later(second[j].position);
    later.terms[j] += Term{sign * set.standing(second[j].place).balance, set.total()} * weight;
    gross += std::abs(weight) * set.total();
  }
  while (i > 0) set.erase(first[--i].place);
  for (i = first.size(); i-- > 0;) {
    for (; j > 0 && second[j - 1].turn > first[i].turn; --j) {
      set.add(second[j - 1].place, of_later(second[j - 1].position));
    }
    earlier.terms[i] += Term{-sign * set.standing(first[i].place).balance, set.total()} *
                        of_earlier(first[i].position);
  }
  for (; j < second.size(); ++j) set.erase(second[j].place);
  return gross;
}

template <class Weight>
class GroupPairs {
 public:
  GroupPairs(const Sample& sample, const PairRule& rule, const Place* places, Groups groups,
             const GroupOutput& out)
      : sample_(sample),
        rule_(rule),
        roster_(sample, places, groups),
        count_(groups.count),
        out_(out) {
    for (std::size_t s = 0; rule.uno.hazard_ratio && s < sample.strata(); ++s) {
      const Range counted{sample.bounds[s], rule.last[s]};
      series_.emplace_back();
      if (counted.size() > 0) series_[s].emplace(sample, rule.uno, counted, sample.bounds[s + 1]);
    }
  }

  void fill(Workers& workers) const {
    std::vector<std::pair<std::size_t, std::size_t>> tasks;
    for (std::size_t a = 0; out_.matrix && a < count_; ++a) {
      for (std::size_t b = 0; b < a; ++b) tasks.emplace_back(a, b);
    }
    for (std::size_t a = 0; a < count_; ++a) tasks.emplace_back(a, a);
    PerWorker<Scratch> scratch(workers);
    with_set_type<Weight>(sample_.size(), [&]<class Set>(std::type_identity<Set>) {
      PerWorker<std::optional<Set>> sets(workers);
      workers.for_each(tasks.size(), [&](std::size_t task, unsigned worker) {
        if (!sets[worker]) sets[worker].emplace(sample_.size(), scratch[worker].storage);
        fill_cells(tasks[task].first, tasks[task].second, *sets[worker], scratch[worker]);
      });
    });
  }

 private:
  static constexpr double kRounding = 0x1p-48;
  static constexpr Row kUnseen = ~Row{0};

  struct Scratch {
    SetStorage<Weight> storage;
    Buffer<Term> terms;
    std::vector<Row> first_of_unit;
  };

  // Cell (a, b) and its mirror image each have a term for the members of a, then for those of b.
  template <class Set>
  void fill_cells(std::size_t a, std::size_t b, Set& set, Scratch& scratch) const {
    const auto of_a = roster_.of(a), of_b = roster_.of(b);
    const std::size_t shift = a == b ? 0 : of_a.size(), size = shift + of_b.size();
    Term* cell = scratch.terms.at_least(2 * size + 1);
    Term* mirror = a == b ? cell : cell + size;
    std::fill(cell, mirror + size, Term{});
    const Term totals = add_cell({of_a, cell}, {of_b, cell + shift}, set);
    const Term mirrored = a == b ? totals : add_cell({of_b, mirror + shift}, {of_a, mirror}, set);
    for (std::size_t i = 0; a == b && i < size; ++i) {
      out_.within.net[of_a[i].position] = cell[i].numerator;
      out_.within.comparable[of_a[i].position] = cell[i].denominator;
    }
    if (sample_.units) {
      const auto unit_of = [&](std::size_t i) {
        return sample_.units[(i < shift ? of_a[i] : of_b[i - shift]).position];
      };
      sum_by_unit(size, unit_of, cell, mirror, scratch.first_of_unit);
    }

    // The ratio is Somers' D, which is twice C less one.
    const Linearised own(totals), other(mirrored);
    Spread spread, mirror_spread;
    double of_difference = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double gap = spread.add(cell[i], own) - mirror_spread.add(mirror[i], other);
      of_difference += gap * gap / 4;
    }
    const auto as_cell = [=](Term sums, Spread of_d) {
      return GroupCell{sums.denominator, sums.numerator,      of_d.variance / 4,
                       of_d.shares,      of_d.squared_shares, of_difference};
    };
    (a == b ? out_.diagonal[a] : out_.matrix[a * count_ + b]) = as_cell(totals, spread);
    if (a != b) out_.matrix[b * count_ + a] = as_cell(mirrored, mirror_spread);
    if (a == b) measure_events(of_a, out_.diagonal[a]);
  }

  void measure_events(std::span<const Member> members, GroupCell& cell) const {
    std::size_t s = 0;
    for (const Member& member : members) {
      const Row p = member.position;
      if (p >= sample_.bounds[s + 1]) s = stratum_of(p);
      const bool counts = is_event(sample_.marks[p]) & (p < rule_.last[s]);
      const double say = counts * sample_.weight(p) * (rule_.say ? rule_.say[p] : 1);
      cell.weight += say;
      cell.squared_weight += say * say;
    }
  }

  std::size_t stratum_of(Row position) const {
    const auto bounds = sample_.bounds;
    return std::upper_bound(bounds.begin(), bounds.end(), position) - bounds.begin() - 1;
  }

  // Moves each unit's terms to the first of them.
  template <class UnitOf>
  void sum_by_unit(std::size_t size, const UnitOf& unit_of, Term* cell, Term* mirror,
                   std::vector<Row>& first_of_unit) const {
    first_of_unit.resize(sample_.unit_count, kUnseen);
    for (Row i = 0; i < size; ++i) {
      Row& first = first_of_unit[unit_of(i)];
      if (first == kUnseen) {
        first = i;
        continue;
      }
      cell[first] += std::exchange(cell[i], Term{});
      mirror[first] += std::exchange(mirror[i], Term{});
    }
    for (Row i = 0; i < size; ++i) first_of_unit[unit_of(i)] = kUnseen;
  }

  // Returns the net and the comparable pairs.
  template <class Set>
  Term add_cell(Side events, Side partners, Set& set) const {
    double gross = 0;
    for (std::size_t i = 0; i < events.members.size();) {
      const std::size_t s = stratum_of(events.members[i].position);
      const Side counted = events.within({sample_.bounds[s], rule_.last[s]});
      vectorised(
          [&] { gross += add_stratum(s, counted, partners.within(sample_.stratum(s)), set); });
      i += events.within(sample_.stratum(s)).members.size();
    }
    Term total{};
    for (std::size_t j = 0; j < partners.members.size(); ++j) total += partners.terms[j];
    if (events.terms == partners.terms) total = total * 0.5;
    // Weights that cancel at entries leave a trace, which must not pass for a pair.
    return std::is_integral_v<Weight> || total.denominator > kRounding * gross ? total : Term{};
  }

  template <class Set>
  CONCORDANT_INLINE double add_stratum(std::size_t s, Side events, Side partners, Set& set) const {
    const Sample sample = sample_;
    const PairRule rule = rule_;
    const auto weight_if = [=](bool counts, std::size_t p, const auto& factor) -> double {
      if constexpr (std::is_integral_v<Weight>) return counts;
      return counts ? sample.weight(p) * factor(p) : 0;
    };
    const auto as_event = [=](const auto& factor) {
      return [=](std::size_t p) { return weight_if(is_event(sample.marks[p]), p, factor); };
    };
    double gross = 0;
    const auto add_later = [&](std::size_t first, const auto& of_event, const auto& of_partner) {
      const Range rows{first, sample.bounds[s + 1]};
      const auto as_partner = [=](std::size_t p) { return weight_if(true, p, of_partner); };
      gross += add_pairs_between(set, events.within(rows), as_event(of_event),
                                 partners.within(rows), as_partner, 1);
    };
    if (series_.empty()) {
      add_later(
          sample.bounds[s], [=](std::size_t p) { return rule.event_factor(p); },
          [=](std::size_t p) { return 1.0 - 2 * is_entry(sample.marks[p]); });
    } else if constexpr (!std::is_integral_v<Weight>) {
      if (series_[s]) series_[s]->for_each_term(add_later);
    }
    if (!rule.has_competing) return gross;
    const auto inverse = [=](std::size_t p) { return rule.uno.inverse ? rule.uno.inverse[p] : 1; };
    const auto as_competing = [=](std::size_t p) {
      return weight_if(is_competing(sample.marks[p]), p, inverse);
    };
    return gross + add_pairs_between(set, partners, as_competing, events, as_event(inverse), -1);
  }

  const Sample& sample_;
  const PairRule& rule_;
  Roster roster_;
  std::size_t count_;
  const GroupOutput& out_;
  std::vector<std::optional<CensoringSeries>> series_;  // By stratum, under a Cox model.
};

}  // namespace

void fill_group_cells(const Sample& sample, const PairRule& rule, const Place* places,
                      Groups groups, const GroupOutput& out, Workers& workers) {
  if (rule.in_whole_numbers(sample) && !sample.has_entry()) {
    GroupPairs<std::int32_t>(sample, rule, places, groups, out).fill(workers);
  } else {
    GroupPairs<double>(sample, rule, places, groups, out).fill(workers);
  }
}

}  // namespace concordant
