// Pairs of a few events with many rows that outlive them all, as after `tau` or between two times
// of Antolini's grid. Those rows are only looked up among the events' scores, and never sorted.
#pragma once

#include <vector>

#include "pairs/pair_counts.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/cuts.hpp"

namespace concordant {

template <class Weights>
class Outliving {
  using Weight = typename Weights::Weight;
  using Product = typename Weights::Product;

 public:
  // The events are among the `earlier` first rows, and all other rows outlive them.
  Outliving(std::span<const Key> scores, const Mark* marks, Weights weights, std::size_t earlier)
      : scores_(scores), weights_(weights), earlier_(earlier) {
    std::vector<Event> found;
    for (std::size_t i = 0; i < earlier; ++i) {
      const Weight weight = Weights::as_event(weights.of_row(i), is_event(marks[i]));
      if (weight != 0) found.push_back({scores[i], static_cast<Row>(i), 0, weight});
    }
    BucketSorter sorter;
    for (const auto item : sorter.order(std::span(found))) {
      Event& event = events_.emplace_back(found[item.index()]);
      if (levels_.empty() || levels_.back() != event.score) levels_.push_back(event.score);
      event.slot = static_cast<Row>(2 * levels_.size() - 1);
    }
  }

  // `sums` of the earlier rows must be initialised.
  PairTotals<typename Weights::Total> count(NumberKind kind, RowSums<Weight> sums,
                                            Workers& workers) const {
    if (events_.empty()) {
      if (sums) sums.from(earlier_).prepare(scores_.size() - earlier_);
      return {};
    }
    std::vector<Weight> events(2 * levels_.size() + 1);
    for (const Event& event : events_) events[event.slot] += event.weight;
    const AboveMinusBelow of_events(events);
    const std::vector<Weight> partners = look_up(Cuts(levels_, kind), of_events, sums, workers);
    const AboveMinusBelow of_partners(partners);

    PairTotals<typename Weights::Total> totals;
    for (const Event& event : events_) {
      const Weight above_minus_below = of_partners.above_minus_below[event.slot];
      totals.comparable += Product{event.weight} * of_partners.total;
      totals.net += -Product{event.weight} * above_minus_below;
      totals.tied_risk += Product{event.weight} * partners[event.slot];
      if (!sums) continue;
      sums.comparable[event.row] += event.weight * of_partners.total;
      sums.net[event.row] -= event.weight * above_minus_below;
    }
    return totals;
  }

 private:
  // Odd slots hold the events' scores, and even ones the gaps around them.
  struct Event {
    Key score;
    Row row, slot;
    Weight weight;
  };

  struct AboveMinusBelow {
    explicit AboveMinusBelow(const std::vector<Weight>& by_slot)
        : above_minus_below(by_slot.size()) {
      for (std::size_t slot = 0; slot < by_slot.size(); ++slot) {
        above_minus_below[slot] = -total;
        total += by_slot[slot];
      }
      Weight above = 0;
      for (std::size_t slot = by_slot.size(); slot-- > 0; above += by_slot[slot]) {
        above_minus_below[slot] += above;
      }
    }
    std::vector<Weight> above_minus_below;
    Weight total = 0;
  };

  // Returns the later rows' weight by slot.
  std::vector<Weight> look_up(const Cuts& cuts, const AboveMinusBelow& events, RowSums<Weight> sums,
                              Workers& workers) const {
    const std::size_t slots = events.above_minus_below.size();
    const auto add = [&](Range part, Weight* partners) {
      for_each_batch(part, [&](std::size_t offset, std::size_t size) {
        const std::size_t begin = earlier_ + offset;
        const Key* scores = scores_.data() + begin;
        const Weights weights = weights_.from(begin);
        Row found[kBatch];
        cuts.find_codes({scores, size}, found);
        for (std::size_t i = 0; i < size; ++i) {
          found[i] = 2 * found[i] - (levels_[found[i] - (found[i] > 0)] == scores[i]);
          partners[found[i]] += Weights::as_partner(weights.of_row(i));
        }
        if (!sums) return;
        const RowSums<Weight> of_batch = sums.from(begin);
        of_batch.prepare(size);
        const Weight total = events.total, *by_slot = events.above_minus_below.data();
        for (std::size_t i = 0; i < size; ++i) {
          const Weight weight = Weights::as_partner(weights.of_row(i));
          of_batch.comparable[i] += weight * total;
          of_batch.net[i] += weight * by_slot[found[i]];
        }
      });
    };
    return sum_into_table<Weight>(scores_.size() - earlier_, slots, workers, add);
  }

  std::span<const Key> scores_;
  Weights weights_;
  std::size_t earlier_;
  std::vector<Event> events_;  // By score.
  std::vector<Key> levels_;
};

}  // namespace concordant
