// The pairs between two sets of rows, or within one, as each row's part in them.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "concordance/score_set.hpp"
#include "pairs/pair_rule.hpp"

namespace concordant {

enum Role : unsigned { kAsEvent, kAsPartner };

// A list of members is in the order of the sample.
template <class Weight>
struct Member {
  Row position;
  bool side;
  bool is_tied;  // An event at the time of the event before it, so they are no pair.
  typename Leaf<Weight>::Amount weight[2];  // By role.
};

template <class Weight>
struct PairsOfRow {
  Weight net, comparable;
};

// By role, the sums over the pairs that each member is in. If all members are on one side, they
// pair with each other and both pointers are the same.
template <class Weight>
using RoleSums = std::array<PairsOfRow<Weight>*, 2>;

// By stratum; empty unless censoring follows a Cox model.
using SeriesByStratum = std::vector<std::optional<CensoringSeries>>;

inline SeriesByStratum series_by_stratum(const SortedSample& sample, const PairRule& rule) {
  SeriesByStratum series(rule.uno.hazard_ratio ? sample.strata() : 0);
  for (std::size_t s = 0; s < series.size(); ++s) {
    const Range counted{sample.bounds[s], rule.last[s]};
    if (counted.size() > 0) series[s].emplace(sample, rule.uno, counted, sample.bounds[s + 1]);
  }
  return series;
}

template <class Weight, class Set>
class TwoSides {
  static constexpr bool kWhole = std::is_integral_v<Weight>;

 public:
  // `size` is that of the largest stratum.
  TwoSides(const SortedSample& sample, const PairRule& rule, const SeriesByStratum& series,
           const Rank* ranks, std::size_t size, std::array<SetStorage<Weight>, 2>& storage)
      : sample_(sample),
        rule_(rule),
        series_(series),
        ranks_(ranks),
        sets_{Set(size, storage[0]), Set(size, storage[1])} {}

  // Fills the sums. Returns, by the event's side, what the pairs would weigh if none cancelled
  // another; that is needed only for weights that are not whole.
  std::array<double, 2> count(std::span<Member<Weight>> members, RoleSums<Weight> sums) {
    members_ = members.data();
    sums_ = sums;
    gross_ = {};
    std::fill_n(sums[0], members.size(), PairsOfRow<Weight>{});
    if (sums[1] != sums[0]) std::fill_n(sums[1], members.size(), PairsOfRow<Weight>{});
    for (std::size_t begin = 0; begin < members.size();) {
      const std::size_t s = sample_.stratum_of(members[begin].position);
      const std::size_t end = first_from(sample_.bounds[s + 1], {begin, members.size()});
      add_stratum(s, {std::exchange(begin, end), end});
    }
    return gross_;
  }

 private:
  std::size_t first_from(std::size_t position, Range among) const {
    const auto is_before = [=](const Member<Weight>& each) { return each.position < position; };
    return std::partition_point(members_ + among.begin, members_ + among.end, is_before) - members_;
  }

  void add_stratum(std::size_t s, Range all) {
    const PairWeights weights(sample_, rule_);
    const auto add_later = [&](std::size_t first, const auto& as_event, const auto& as_partner) {
      const Range later{first_from(first, all), all.end};
      weigh(later, rule_.last[s], as_event, as_partner);
      sweep<kAsPartner, +1>(later);
      sweep<kAsEvent, -1>(later);
    };
    if (series_.empty()) {
      add_later(
          0, [=](std::size_t p) { return weights.as_event(p); },
          [=](std::size_t p) { return weights.as_partner(p); });
    } else if constexpr (!kWhole) {
      if (series_[s]) weights.for_each_term(*series_[s], add_later);
    }
    if (!rule_.has_competing) return;
    weigh(
        all, rule_.last[s], [=](std::size_t p) { return weights.as_later_event(p); },
        [=](std::size_t p) { return weights.as_competing(p); });
    sweep<kAsPartner, -1>(all);
    sweep<kAsEvent, +1>(all);
  }

  // The events from position `last` on do not count.
  template <class AsEvent, class AsPartner>
  void weigh(Range range, std::size_t last, const AsEvent as_event, const AsPartner as_partner) {
    using Amount = typename Leaf<Weight>::Amount;
    for (Member<Weight>& member : std::span(members_ + range.begin, range.size())) {
      const std::size_t p = member.position;
      member.weight[kAsEvent] = static_cast<Amount>(p < last ? as_event(p) : 0);
      member.weight[kAsPartner] = static_cast<Amount>(as_partner(p));
    }
  }

  // Adds to each member its pairs, in this role, with the members that a walk in the direction of
  // kStep has passed.
  template <Role kRole, int kStep>
  void sweep(Range range) {
    if (range.size() < 2) return;
    if (sums_[0] == sums_[1]) {
      vectorised([&] { walk<kRole, kStep, false>(range); });
    } else {
      vectorised([&] { walk<kRole, kStep, true>(range); });
    }
  }

  template <Role kRole, int kStep, bool kAcross>
  CONCORDANT_INLINE void walk(Range range) {
    // Local copies stay in registers; the sets' stores could alias the originals.
    std::array<Set, 2> sets = sets_;
    const Member<Weight>* const members = members_;
    const Rank* const ranks = ranks_;
    PairsOfRow<Weight>* const sums = sums_[kRole];
    const auto pass = [&](Member<Weight> member, Rank rank) {
      sets[kAcross && member.side].add(rank, member.weight[1 - kRole]);
    };

    const std::size_t last = kStep > 0 ? range.end - 1 : range.begin;
    for (std::size_t i = kStep > 0 ? range.begin : range.end - 1, waiting = i;; i += kStep) {
      // Before the first member, an index wraps round to a large one.
      const auto rank_ahead = [=](std::size_t steps) {
        return ranks + members[std::min(i + kStep * steps, range.end - 1)].position;
      };
      prefetch(rank_ahead(kLookAhead));
      sets[0].expect(*rank_ahead(kLookAhead / 4));
      if (kAcross) sets[1].expect(*rank_ahead(kLookAhead / 4));
      const Member<Weight> member = members[i];
      const Rank rank = ranks[member.position];
      const bool other_side = kAcross && !member.side;
      const Weight weight = member.weight[kRole], others = sets[other_side].total();
      const Weight above_minus_below = sets[other_side].around(rank).above_minus_below;
      sums[i].net += weight * (kRole == kAsPartner ? above_minus_below : -above_minus_below);
      sums[i].comparable += weight * others;
      if constexpr (!kWhole && kRole == kAsPartner) gross_[other_side] += std::abs(weight) * others;

      if (i == last) break;
      if (members[i + (kStep > 0)].is_tied) continue;
      for (; waiting != i; waiting += kStep) {
        pass(members[waiting], ranks[members[waiting].position]);
      }
      pass(member, rank);
      waiting += kStep;
    }
    const auto rank_at = [=](std::size_t i) { return ranks[members[range.begin + i].position]; };
    sets[0].clear(range.size(), rank_at);
    if (kAcross) sets[1].clear(range.size(), rank_at);
  }

  const SortedSample& sample_;
  const PairRule& rule_;
  const SeriesByStratum& series_;
  const Rank* ranks_;
  const std::array<Set, 2> sets_;  // Empty between sweeps.
  Member<Weight>* members_ = nullptr;
  RoleSums<Weight> sums_{};
  std::array<double, 2> gross_{};
};

}  // namespace concordant
