// Each two groups are swept on their own rows, so K groups cost about K passes over the sample. The
// pairs between groups are all pairs less those within one, which needs no matrix.
#include "concordance/by_group.hpp"

#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

#include "concordance/two_sides.hpp"
#include "pairs/events.hpp"
#include "pairs/pair_counts.hpp"

namespace concordant {
namespace {

// Who is in each group.

// Gives the positions slots, group by group and within each in the order of the sample.
class GroupMembers {
 public:
  // `group_of` is by position.
  GroupMembers(const SortedSample& sample, const Row* group_of, std::size_t groups)
      : marks_(sample.marks),
        positions_(sample.size()),
        slots_(sample.size()),
        turns_(sample.size()),
        starts_(groups + 1) {
    for (Row p = 0, turn = 0; p < sample.size(); ++p) {
      slots_[p] = starts_[group_of[p] + 1]++;
      turn += opens_group(sample.marks[p]);
      turns_[p] = turn;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Row p = 0; p < sample.size(); ++p) {
      slots_[p] += starts_[group_of[p]];
      positions_[slots_[p]] = p;
    }
  }

  std::span<const Row> of(std::size_t group) const {
    return positions_.span().subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }
  std::size_t first_slot(std::size_t group) const { return starts_[group]; }
  std::size_t slot_of(std::size_t position) const { return slots_[position]; }

  // All positions, on one side.
  template <class Weight>
  std::span<Member<Weight>> everyone(Buffer<Member<Weight>>& room) const {
    const std::span members(room.at_least(slots_.span().size()), slots_.span().size());
    const Mark* const marks = marks_;
    for (Row p = 0; p < members.size(); ++p) members[p] = {p, false, !opens_group(marks[p]), {}};
    return members;
  }

  // Group a on side 0, and group b on side 1 if it is another.
  template <class Weight>
  std::span<Member<Weight>> members_of(std::size_t a, std::size_t b,
                                       Buffer<Member<Weight>>& room) const {
    const std::span<const Row> first = of(a), second = a == b ? std::span<const Row>() : of(b);
    const std::size_t size = first.size() + second.size();
    const std::span members(room.at_least(size), size);
    const Mark* const marks = marks_;
    std::size_t i = 0, j = 0;
    Row previous = 0;
    const auto add = [&](Row p, bool side) {
      members[i + j] = {p, side, !opens_group(marks[p]) && turns_[previous] == turns_[p], {}};
      previous = p;
    };
    // The sides come at random, so the merge does not branch on them.
    while (i < first.size() && j < second.size()) {
      const bool side = second[j] < first[i];
      add(std::min(first[i], second[j]), side);
      i += !side;
      j += side;
    }
    for (; i < first.size(); ++i) add(first[i], false);
    for (; j < second.size(); ++j) add(second[j], true);
    return members;
  }

 private:
  const Mark* marks_;
  Buffer<Row> positions_, slots_;
  Buffer<Row> turns_;  // By position; the same for the events at one time.
  std::vector<Row> starts_;
};

// The ratio of these is Somers' D over two, which is C less a half.
template <class Weight>
Term as_term(PairsOfRow<Weight> pairs) {
  return {static_cast<double>(pairs.net) / 2, static_cast<double>(pairs.comparable)};
}

// A member's part in the pairs whose event is on this side.
template <class Weight>
PairsOfRow<Weight> with_event_on(bool side, std::span<Member<Weight>> members,
                                 RoleSums<Weight> sums, std::size_t i) {
  return sums[members[i].side == side ? kAsEvent : kAsPartner][i];
}

template <class Weight, class Set>
class GroupPairs {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  using Members = std::span<Member<Weight>>;

 public:
  GroupPairs(const SortedSample& sample, const PairRule& rule, const Rank* ranks, Groups groups,
             std::size_t largest_stratum, const GroupOutput& out)
      : sample_(sample),
        rule_(rule),
        series_(series_by_stratum(sample, rule)),
        ranks_(ranks),
        largest_stratum_(largest_stratum),
        members_by_group_(sample, groups.of_position, groups.count),
        count_(groups.count),
        in_one_cluster_(groups.in_one_cluster),
        out_(out),
        by_position_(sample.size()),
        within_(sample.size()),
        within_totals_(groups.count) {}

  void fill(Workers& workers) {
    std::vector<std::pair<std::size_t, std::size_t>> tasks;
    for (std::size_t a = 0; out_.matrix && a < count_; ++a) {
      for (std::size_t b = 0; b < a; ++b) tasks.emplace_back(a, b);
    }
    for (std::size_t a = 0; a < count_; ++a) tasks.emplace_back(a, a);
    if (!is_one_pair()) tasks.insert(tasks.begin(), {kEveryone, kEveryone});
    // The long tasks are listed first, and must be taken first.
    std::atomic<std::size_t> taken = 0;
    PerWorker<Scratch> scratch(workers);
    workers.for_each(tasks.size(), [&](std::size_t, unsigned worker) {
      Scratch& room = scratch[worker];
      if (!room.sides) {
        room.sides.emplace(sample_, rule_, series_, ranks_, largest_stratum_, room.storage);
      }
      const auto [a, b] = tasks[taken++];
      if (a == kEveryone) {
        const Members everyone = members_by_group_.everyone(room.members);
        totals_ = count(everyone, {by_position_.data(), by_position_.data()}, room)[0];
      } else {
        fill_cells(a, b, room);
      }
    });
    fill_pooled(workers);
    if (out_.matrix) workers.for_each(count_, [&](std::size_t a, unsigned) { measure_group(a); });
  }

 private:
  static constexpr double kRounding = kWhole ? 0 : kTraceOfRounding;
  static constexpr std::size_t kEveryone = ~std::size_t{0};

  // Then its two cells are the pairs between groups, and all pairs need not be counted.
  bool is_one_pair() const { return count_ == 2 && out_.matrix; }

  struct Scratch {
    std::array<SetStorage<Weight>, 2> storage;
    std::optional<TwoSides<Weight, Set>> sides;
    Buffer<Member<Weight>> members;
    Buffer<PairsOfRow<Weight>> sums;
    std::vector<std::array<Term, 2>> by_unit;  // Zeros between uses.
  };

  // Returns the totals by the event's side.
  std::array<Term, 2> count(Members members, RoleSums<Weight> sums, Scratch& scratch) const {
    const std::array<double, 2> gross = scratch.sides->count(members, sums);
    const auto total_of = [&](bool side) {
      std::conditional_t<kWhole, std::int64_t, LongSum> net{}, comparable{};
      for (std::size_t i = 0; i < members.size(); ++i) {
        const PairsOfRow<Weight> of_row = with_event_on(side, members, sums, i);
        net += of_row.net;
        comparable += of_row.comparable;
      }
      // Every pair is in the sums of both its members.
      const Term total = as_term(PairsOfRow<double>{value_of(net), value_of(comparable)}) * 0.5;
      return total.denominator > kRounding * gross[side] ? total : Term{};
    };
    const Term first = total_of(0);
    return {first, sums[1] == sums[0] ? first : total_of(1)};
  }

  static double value_of(std::int64_t sum) { return static_cast<double>(sum); }
  static double value_of(const LongSum& sum) { return sum.value(); }

  // Estimate (a, b) and its mirror image.
  void fill_cells(std::size_t a, std::size_t b, Scratch& scratch) {
    const Members members = members_by_group_.members_of(a, b, scratch.members);
    PairsOfRow<Weight>* const first = a == b ? within_.data() + members_by_group_.first_slot(a)
                                             : scratch.sums.at_least(2 * members.size());
    const RoleSums<Weight> sums{first, a == b ? first : first + members.size()};
    const auto totals = count(members, sums, scratch);
    if (a == b) within_totals_[a] = totals[0];
    if (a != b && is_one_pair()) {
      totals_ = totals[0] + totals[1];
      for (std::size_t p = 0; p < members.size(); ++p) {
        by_position_[p] = {sums[0][p].net + sums[1][p].net,
                           sums[0][p].comparable + sums[1][p].comparable};
      }
    }
    if (!out_.matrix) return;

    const Linearised cell(totals[0]), mirror(totals[1]);
    InfluenceSums influence, of_mirror;
    double of_difference = 0;
    for_each_unit(members, sums, scratch, [&](Row position, Term in_cell, Term in_mirror) {
      const double each = kWhole ? 1 : sample_.unit_concentration(position);
      const double gap =
          influence.add(in_cell, cell, each) - of_mirror.add(in_mirror, mirror, each);
      of_difference += gap * gap * each;
    });
    out_.matrix[a * count_ + b] = {totals[0], influence, of_difference, {}};
    out_.matrix[b * count_ + a] = {totals[1], of_mirror, of_difference, {}};
  }

  // Calls visit(a position, its term in the cell, and in the mirror image) for each unit that has a
  // member.
  template <class Visit>
  void for_each_unit(Members members, RoleSums<Weight> sums, Scratch& scratch,
                     const Visit& visit) const {
    const auto term = [=](bool side, std::size_t i) {
      return as_term(with_event_on(side, members, sums, i));
    };
    if (!sample_.units) {
      for (std::size_t i = 0; i < members.size(); ++i)
        visit(members[i].position, term(0, i), term(1, i));
      return;
    }
    const bool is_within_group = sums[0] == sums[1];
    const Flag* in_one_cluster = is_within_group ? in_one_cluster_ : sample_.in_one_cluster;
    scratch.by_unit.resize(sample_.unit_count);
    const auto unit_of = [members, units = sample_.units,
                          all = scratch.by_unit.data()](std::size_t i) {
      prefetch(all + units[members[std::min(i + kLookAhead, members.size() - 1)].position]);
      return all + units[members[i].position];
    };
    for (std::size_t i = 0; i < members.size(); ++i) {
      const double credit = pair_credit(in_one_cluster, members[i].position);
      std::array<Term, 2>& terms = *unit_of(i);
      for (const bool side : {false, true}) terms[side] += term(side, i) * credit;
    }
    // A unit's later members find zeros, which add nothing.
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto [in_cell, in_mirror] = std::exchange(*unit_of(i), {});
      visit(members[i].position, in_cell, in_mirror);
    }
  }

  void fill_pooled(Workers& workers) const {
    Sum net, comparable;
    for (const Term each : within_totals_) {
      net += each.numerator;
      comparable += each.denominator;
    }
    const Term within{net.value(), comparable.value()};
    Term between = is_one_pair() ? totals_ : totals_ - within;
    if (between.denominator <= 16 * kRounding * totals_.denominator) between = {};

    const EventSizes events = measure_all_events(sample_, rule_, workers);
    const auto fill_one = [&](std::size_t which, Term totals, const auto& term_at) {
      InfluenceOutput to{.order = sample_.order.data()};
      if (out_.by_row) to.by_row = out_.by_row + which * sample_.rows;
      out_.pooled[which] = {totals, sum_influence(sample_, {&totals, 1}, term_at, to, workers), 0,
                            events};
    };
    const auto within_at = [&](std::size_t p) {
      return as_term(within_[members_by_group_.slot_of(p)]);
    };
    fill_one(0, within,
             [&](std::size_t p) { return within_at(p) * pair_credit(in_one_cluster_, p); });
    fill_one(1, between, [&](std::size_t p) {
      const Term counted = as_term(by_position_[p]);
      return (is_one_pair() ? counted : counted - within_at(p)) *
             pair_credit(sample_.in_one_cluster, p);
    });
  }

  // Every cell in a row of the matrix draws on that group's events.
  void measure_group(std::size_t group) const {
    const PairWeights weights(sample_, rule_);
    EventSizes events;
    std::size_t s = 0;
    for (const Row p : members_by_group_.of(group)) {
      if (p >= sample_.bounds[s + 1]) s = sample_.stratum_of(p);
      const double weight = (p < rule_.last[s]) * weights.information(p);
      events += {.weight = weight, .squared_weight = weight * weight * sample_.concentration(p)};
    }
    for (GroupSums& cell : std::span(out_.matrix + group * count_, count_)) cell.events = events;
  }

  const SortedSample& sample_;
  const PairRule& rule_;
  const SeriesByStratum series_;
  const Rank* ranks_;
  std::size_t largest_stratum_;
  const GroupMembers members_by_group_;
  std::size_t count_;
  const Flag* in_one_cluster_;
  const GroupOutput& out_;
  // Over all pairs, or with one pair of groups over those between them.
  Buffer<PairsOfRow<Weight>> by_position_;
  Term totals_{};
  Buffer<PairsOfRow<Weight>> within_;  // By the slots of GroupMembers.
  std::vector<Term> within_totals_;
};

template <class Weight>
void fill_cells(const SortedSample& sample, const PairRule& rule, const Rank* ranks, Groups groups,
                const GroupOutput& out, Workers& workers) {
  std::size_t largest = 0;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    largest = std::max(largest, sample.stratum(s).size());
  }
  with_set_type<Weight>(largest, [&]<class Set>(std::type_identity<Set>) {
    GroupPairs<Weight, Set>(sample, rule, ranks, groups, largest, out).fill(workers);
  });
}

}  // namespace

void fill_group_sums(const SortedSample& sample, const PairRule& rule, const Rank* ranks,
                     Groups groups, const GroupOutput& out, Workers& workers) {
  const auto fill = rule.in_whole_numbers(sample) ? fill_cells<std::int32_t> : fill_cells<double>;
  fill(sample, rule, ranks, groups, out, workers);
}

}  // namespace concordant
