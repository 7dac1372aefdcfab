// The pairs between two sets of rows, or within one, as each row's part in them.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "detail/score_set.hpp"
#include "pairs/censoring_series.hpp"
#include "pairs/sample_pairs.hpp"

namespace concordant {

enum Role : unsigned { kAsEvent, kAsPartner };

// A list of members is in the order of the sample.
template <class Weight>
struct Member {
  Row position;
  bool side;
  bool is_tied;  // It and the member before it are events at one time, and so not partners.
  typename Leaf<Weight>::Amount weight[2];  // By role.
};

template <class Weight>
struct OwnPairs {
  Weight net, comparable;
};

// By role, the sums over the pairs that each member is in. If all members are on one side, they
// pair with each other and both pointers are the same.
template <class Weight>
using RoleSums = std::array<OwnPairs<Weight>*, 2>;

// By stratum; empty unless censoring follows a Cox model.
using SeriesByStratum = std::vector<std::optional<CensoringSeries>>;

inline SeriesByStratum series_by_stratum(const Sample& sample, const PairRule& rule) {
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
  TwoSides(const Sample& sample, const PairRule& rule, const SeriesByStratum& series,
           const Place* places, std::size_t size, std::array<SetStorage<Weight>, 2>& storage)
      : sample_(sample),
        rule_(rule),
        series_(series),
        places_(places),
        sets_{Set(size, storage[0]), Set(size, storage[1])} {}

  // Fills the sums. Returns, by the event's side, what the pairs would weigh if none cancelled
  // another; that is needed only for weights that are not whole.
  std::array<double, 2> count(std::span<Member<Weight>> members, RoleSums<Weight> sums) {
    members_ = members.data();
    sums_ = sums;
    gross_ = {};
    std::fill_n(sums[0], members.size(), OwnPairs<Weight>{});
    if (sums[1] != sums[0]) std::fill_n(sums[1], members.size(), OwnPairs<Weight>{});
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
    const Sample sample = sample_;
    const PairRule rule = rule_;
    const auto add_later = [&](std::size_t first, const auto& of_event, const auto& of_partner) {
      const Range later{first_from(first, all), all.end};
      weigh(later, rule.last[s], of_event, of_partner);
      sweep<kAsPartner, +1>(later);
      sweep<kAsEvent, -1>(later);
    };
    if (series_.empty()) {
      add_later(
          0, [=](std::size_t p) { return kWhole ? 1 : rule.event_factor(p); },
          [=](std::size_t p) { return kWhole ? 1 : 1 - 2 * is_entry(sample.marks[p]); });
    } else if constexpr (!kWhole) {
      if (series_[s]) series_[s]->for_each_term(add_later);
    }
    if (!rule.has_competing) return;
    const auto inverse = [=](std::size_t p) { return rule.uno.inverse ? rule.uno.inverse[p] : 1; };
    weigh(all, rule.last[s], inverse,
          [=](std::size_t p) { return is_competing(sample.marks[p]) ? inverse(p) : 0; });
    sweep<kAsPartner, -1>(all);
    sweep<kAsEvent, +1>(all);
  }

  // The events from position `last` on do not count.
  template <class OfEvent, class OfPartner>
  void weigh(Range range, std::size_t last, const OfEvent of_event, const OfPartner of_partner) {
    const Sample sample = sample_;
    for (Member<Weight>& member : std::span(members_ + range.begin, range.size())) {
      const std::size_t p = member.position;
      const bool counts = is_event(sample.marks[p]) & (p < last);
      if constexpr (kWhole) {
        member.weight[kAsEvent] = counts;
        member.weight[kAsPartner] = of_partner(p) != 0;
      } else {
        member.weight[kAsEvent] = counts ? sample.weight(p) * of_event(p) : 0;
        member.weight[kAsPartner] = sample.weight(p) * of_partner(p);
      }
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
    const Place* const places = places_;
    OwnPairs<Weight>* const sums = sums_[kRole];
    const auto pass = [&](Member<Weight> member, Place place) {
      sets[kAcross && member.side].add(place, member.weight[1 - kRole]);
    };

    const std::size_t last = kStep > 0 ? range.end - 1 : range.begin;
    for (std::size_t i = kStep > 0 ? range.begin : range.end - 1, waiting = i;; i += kStep) {
      // Before the first member, an index wraps round to a large one.
      const auto place_ahead = [=](std::size_t steps) {
        return places + members[std::min(i + kStep * steps, range.end - 1)].position;
      };
      prefetch(place_ahead(kLookAhead));
      sets[0].expect(*place_ahead(kLookAhead / 4));
      if (kAcross) sets[1].expect(*place_ahead(kLookAhead / 4));
      const Member<Weight> member = members[i];
      const Place place = places[member.position];
      const bool other_side = kAcross && !member.side;
      const Weight weight = member.weight[kRole], others = sets[other_side].total();
      const Weight balance = sets[other_side].standing(place).balance;
      sums[i].net += weight * (kRole == kAsPartner ? balance : -balance);
      sums[i].comparable += weight * others;
      if constexpr (!kWhole && kRole == kAsPartner) gross_[other_side] += std::abs(weight) * others;

      if (i == last) break;
      if (members[i + (kStep > 0)].is_tied) continue;
      for (; waiting != i; waiting += kStep) {
        pass(members[waiting], places[members[waiting].position]);
      }
      pass(member, place);
      waiting += kStep;
    }
    const auto place_at = [=](std::size_t i) { return places[members[range.begin + i].position]; };
    sets[0].clear(range.size(), place_at);
    if (kAcross) sets[1].clear(range.size(), place_at);
  }

  const Sample& sample_;
  const PairRule& rule_;
  const SeriesByStratum& series_;
  const Place* places_;
  const std::array<Set, 2> sets_;  // Empty between sweeps.
  Member<Weight>* members_ = nullptr;
  RoleSums<Weight> sums_{};
  std::array<double, 2> gross_{};
};

}  // namespace concordant
