// A stratum's pairs are counted in one or more runs of count_pairs. Competing events take a run
// with time reversed.
#include "pairs/sample_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/buffer.hpp"
#include "pairs/outliving.hpp"
#include "routes.hpp"

namespace concordant {
namespace {

template <class Weight>
struct Scratch {
  Buffer<Key> scores, reversed_scores;
  Buffer<Mark> marks;
  Buffer<std::int8_t> counts;
  Buffer<double> as_event, as_partner;
  Buffer<Weight> comparable, net;
};

template <class Weight, class Total>
class StratumPairs {
  static constexpr bool kWhole = std::is_integral_v<Weight>;
  using Totals = PairTotals<std::conditional_t<kWhole, std::int64_t, LongSum>>;

 public:
  // `scores` begin at the stratum's first position.
  StratumPairs(const SortedSample& sample, const PairRule& rule, std::size_t stratum,
               const Key* scores, NumberKind kind, RowSums<Weight> sums, Scratch<Weight>& scratch,
               Workers& task_workers)
      : sample_(sample),
        rule_(rule),
        all_(sample.stratum(stratum)),
        counted_{rule.first[stratum], rule.last[stratum]},
        scores_(scores),
        kind_(kind),
        sums_(sums),
        scratch_(scratch),
        workers_(task_workers) {
    if (sums.of_scores) sums_.of_scores += stratum;
  }

  PairTotals<Total> count() {
    const Mark* marks = sample_.marks;
    const bool any_event = std::any_of(marks + counted_.begin, marks + counted_.end, is_event);
    sums_.from(all_.begin).prepare((any_event ? counted_.begin : all_.end) - all_.begin);
    if (!any_event) return {};
    add_later_partners();
    if (rule_.has_competing) add_earlier_competing();
    if constexpr (kWhole) {
      return totals_;
    } else {
      if (sample_.counts) add_ties_of_copies();
      const PairTotals<double> totals{totals_.comparable.value(), totals_.net.value(),
                                      totals_.tied_risk.value(), totals_.tied_events.value(),
                                      totals_.tied_both.value()};
      if (totals.comparable > kTraceOfRounding * before_cancelling_) return totals;
      return {.tied_events = totals.tied_events, .tied_both = totals.tied_both};
    }
  }

 private:
  void add_ties_of_copies() {
    const PairWeights weights(sample_, rule_);
    const Sum ties = sum_over_chunks<Sum>(counted_, workers_, [&](Range chunk) {
      Sum in_chunk;
      for (auto [p, end] = chunk; p < end; ++p) {
        const double others =
            sample_.weight(p) - sample_.weight(p) / std::max(sample_.counts[p], 1.0);
        in_chunk += weights.as_event(p) * others / 2;
      }
      return in_chunk;
    });
    totals_.tied_events += ties.value();
    totals_.tied_both += ties.value();
  }

  void add_later_partners() {
    const Range rows{counted_.begin, all_.end};
    const PairWeights weights(sample_, rule_);
    if constexpr (kWhole) {
      if (!sample_.has_entry()) return run_forward(rows, UnitWeights{});
      std::int8_t* counts = scratch_.counts.at_least(rows.size());
      fill(rows, [=](std::size_t i, std::size_t p) {
        counts[i] = static_cast<std::int8_t>(weights.sign(p));
      });
      run_forward(rows, CountWeights{counts});
    } else if (rule_.uno.hazard_ratio) {
      const CensoringSeries series(sample_, rule_.uno, counted_, all_.end);
      weights.for_each_term(series,
                            [&](std::size_t first, const auto& as_event, const auto& as_partner) {
                              const Range later{first, all_.end};
                              run_forward(later, RealWeights{event_weights(later, as_event),
                                                             partner_weights(later, as_partner)});
                            });
    } else {
      const auto as_event = [=](std::size_t p) { return weights.as_event(p); };
      const auto as_partner = [=](std::size_t p) { return weights.as_partner(p); };
      const bool as_they_are = sample_.weights && !sample_.has_entry();
      const RealWeights both{
          event_weights(rows, as_event),
          as_they_are ? sample_.weights + rows.begin : partner_weights(rows, as_partner)};
      if (sample_.has_entry()) before_cancelling_ = gross_weight(both, rows.size());
      run_forward(rows, both);
    }
  }

  void add_earlier_competing() {
    const std::size_t size = counted_.end - all_.begin;
    const std::size_t last = counted_.end - 1;
    const auto for_each_reversed = [&](const auto& visit) {
      fill({0, size}, [=](std::size_t i, std::size_t) { visit(i, last - i); });
    };
    const Mark* marks = sample_.marks;
    Key* scores = scratch_.reversed_scores.at_least(size);
    Mark* groups = scratch_.marks.at_least(size);
    for_each_reversed([=, from = scores_, begin = all_.begin, first = counted_.begin](
                          std::size_t i, std::size_t p) {
      scores[i] = from[p - begin];
      groups[i] = static_cast<Mark>(kNewValue | (marks[p] & kEvent) * (p >= first));
    });
    RowSums<Weight> sums;
    if (sums_) sums = {scratch_.comparable.at_least(size), scratch_.net.at_least(size), true};

    if constexpr (kWhole) {
      std::int8_t* counts = scratch_.counts.at_least(size);
      for_each_reversed([=](std::size_t i, std::size_t p) { counts[i] = is_competing(marks[p]); });
      totals_ += count_pairs({scores, size}, groups, CountWeights{counts}, sums, workers_);
    } else {
      double* as_event = scratch_.as_event.at_least(size);
      double* as_partner = scratch_.as_partner.at_least(size);
      for_each_reversed([=, weights = PairWeights(sample_, rule_)](std::size_t i, std::size_t p) {
        as_event[i] = weights.as_later_event(p) * is_event(groups[i]);
        as_partner[i] = weights.as_competing(p);
      });
      totals_ +=
          count_pairs({scores, size}, groups, RealWeights{as_event, as_partner}, sums, workers_);
    }
    if (!sums_) return;
    for_each_reversed([=, to = sums_](std::size_t i, std::size_t p) {
      to.comparable[p] += sums.comparable[i];
      to.net[p] += sums.net[i];
    });
  }

  template <class Weights>
  void run_forward(Range rows, Weights weights) {
    const Mark* marks = sample_.marks + rows.begin;
    const std::span<const Key> scores(scores_ + (rows.begin - all_.begin), rows.size());
    const RowSums<Weight> sums = sums_.from(rows.begin);
    sums_.uninitialised = false;
    const std::size_t counted = counted_.end - rows.begin, later = rows.size() - counted;
    if (later > 0 && counted > 0 && !sums.of_scores &&
        takes_look_up(std::count_if(marks, marks + counted, is_event), later)) {
      totals_ += count_pairs(scores.first(counted), marks, weights, sums, workers_);
      totals_ += Outliving<Weights>(scores, marks, weights, counted).count(kind_, sums, workers_);
      return;
    }
    if (later > 0) {
      // Later events are mere partners.
      Mark* masked = scratch_.marks.at_least(rows.size());
      std::fill_n(std::copy_n(marks, counted, masked), later, kNewValue);
      marks = masked;
    }
    totals_ += count_pairs(scores, marks, weights, sums, workers_);
  }

  template <class WeightAt>
  const double* event_weights(Range rows, const WeightAt& weight_at) {
    double* weights = scratch_.as_event.at_least(rows.size());
    fill(rows, [=, last = counted_.end](std::size_t i, std::size_t p) {
      weights[i] = p < last ? weight_at(p) : 0;
    });
    return weights;
  }

  template <class WeightAt>
  const double* partner_weights(Range rows, const WeightAt& weight_at) {
    double* weights = scratch_.as_partner.at_least(rows.size());
    fill(rows, [=](std::size_t i, std::size_t p) { weights[i] = weight_at(p); });
    return weights;
  }

  // What the pairs would weigh if entries added as much as they take away.
  static double gross_weight(RealWeights weights, std::size_t size) {
    double events = 0, pairs = 0;
    for (std::size_t i = 0; i < size; ++i) {
      pairs += events * std::abs(weights.partner[i]);
      events += weights.event[i];
    }
    return pairs;
  }

  // Calls visit(index within the range, position).
  template <class Visit>
  void fill(Range rows, const Visit& visitor) {
    for_each_chunk(rows, workers_, [&](Range chunk) {
      vectorised([chunk, first = rows.begin, &visitor] {
        const Visit visit = visitor;
        for (std::size_t p = chunk.begin, end = chunk.end; p < end; ++p) visit(p - first, p);
      });
    });
  }

  const SortedSample& sample_;
  const PairRule& rule_;
  Range all_;
  Range counted_;
  const Key* scores_;
  NumberKind kind_;
  RowSums<Weight> sums_;
  Scratch<Weight>& scratch_;
  Workers& workers_;
  Totals totals_;
  double before_cancelling_ = 0;
};

}  // namespace

template <class Weight, class Total>
void add_pairs(const SortedSample& sample, const StridedColumn& score, bool high_is_risk,
               const PairRule& rule, RowSums<Weight> row_sums, PairTotals<Total>* totals,
               Workers& workers) {
  PerWorker<Scratch<Weight>> scratch(workers);
  for_each_block(sample.bounds, workers, [&](Range strata, Workers& task_workers, unsigned worker) {
    const Range block{sample.bounds[strata.begin], sample.bounds[strata.end]};
    Key* scores = scratch[worker].scores.at_least(block.size());
    const std::size_t first_needed = rule.has_competing ? block.begin : rule.first[strata.begin];
    for_each_chunk({first_needed, block.end}, task_workers, [&](Range chunk) {
      score.gather(sample.order.subspan(chunk.begin, chunk.size()),
                   scores + (chunk.begin - block.begin), !high_is_risk);
    });
    for (std::size_t s = strata.begin; s < strata.end; ++s) {
      const Key* in_stratum = scores + (sample.bounds[s] - block.begin);
      totals[s] = StratumPairs<Weight, Total>(sample, rule, s, in_stratum, score.kind(), row_sums,
                                              scratch[worker], task_workers)
                      .count();
    }
  });
}

template void add_pairs(const SortedSample&, const StridedColumn&, bool, const PairRule&,
                        RowSums<std::int32_t>, PairTotals<std::int64_t>*, Workers&);
template void add_pairs(const SortedSample&, const StridedColumn&, bool, const PairRule&,
                        RowSums<double>, PairTotals<double>*, Workers&);

}  // namespace concordant
