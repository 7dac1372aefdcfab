#include "horizon/roc.hpp"

namespace concordant {
namespace {

// A marker's order with slots in the place of positions. Only `range` of it is filled in.
MarkerOrder order_of_slots(const AtHorizon& at, const SortedMarker& marker, Range range,
                           Buffer<Row>& room, Workers& workers) {
  if (!at.groups) return marker.order();
  room = Buffer<Row>(at.timeline.size());
  for_each_chunk(range, workers, [&](Range chunk) {
    gather(at.groups->slots.data(), marker.positions.span().subspan(chunk.begin, chunk.size()),
           [to = room.data() + chunk.begin](std::size_t i, Row slot) { to[i] = slot; });
  });
  return {room.data(), marker.marks.data()};
}

struct Weights {
  double cases = 0;
  double controls = 0;

  Weights operator+(Weights other) const {
    return {cases + other.cases, controls + other.controls};
  }
};

// The weights of cases and controls along the marker, in chunks that threads can walk alone. The
// order lists slots.
class Levels {
 public:
  Levels(MarkerOrder order, Range range, const CaseControlWeight* by_slot, Workers& workers)
      : order_(order),
        begin_(range.begin),
        chunks_(split_rows_at(range, [=](std::size_t i) { return order.opens_level(i); })),
        starts_(chunks_.size() + 1),
        weights_(range.size()),
        workers_(workers) {
    std::vector<double> areas(chunks_.size());
    workers.for_each(chunks_.size(), [&](std::size_t chunk, unsigned) {
      const auto [begin, end] = chunks_[chunk];
      CaseControlWeight* to = weights_.data() + (begin - begin_);
      gather(by_slot, {order.positions + begin, end - begin},
             [to](std::size_t i, CaseControlWeight weight) { to[i] = weight; });
      double area = 0;
      starts_[chunk + 1] =
          walk(chunk, {}, [&](Range, std::size_t, Weights here, Weights below, auto) {
            area += here.cases * (below.controls + here.controls / 2);
          });
      areas[chunk] = area;
    });
    for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
      Start& next = starts_[chunk + 1];
      area_ += areas[chunk] + next.below.cases * starts_[chunk].below.controls;
      next = {starts_[chunk].below + next.below, starts_[chunk].level + next.level};
    }
  }

  Weights total() const { return starts_.back().below; }
  double area() const { return area_; }
  CaseControlWeight weight(std::size_t i) const { return weights_[i - begin_]; }

  // Calls visit(its rows, its number, its weight, the weight below, that up to and including it).
  template <class Visit>
  void for_each_level(const Visit& visit) const {
    workers_.for_each(chunks_.size(),
                      [&](std::size_t chunk, unsigned) { walk(chunk, starts_[chunk], visit); });
  }

 private:
  struct Start {
    Weights below;
    std::size_t level = 0;
  };

  // Sums restart in each chunk, so the last level's add up to the totals to the bit.
  template <class Visit>
  Start walk(std::size_t chunk, Start start, const Visit visit) const {
    const MarkerOrder order = order_;
    const CaseControlWeight* weights = weights_.data();
    const std::size_t offset = begin_;
    Start within;
    for (auto [i, end] = chunks_[chunk]; i < end; ++within.level) {
      const std::size_t first = i;
      Weights here;
      do {
        here = here + Weights{weights[i - offset].as_case(), weights[i - offset].as_control()};
      } while (++i < end && !order.opens_level(i));
      const Weights below = start.below + within.below;
      within.below = within.below + here;
      visit(Range{first, i}, start.level + within.level, here, below, start.below + within.below);
    }
    return within;
  }

  MarkerOrder order_;
  std::size_t begin_;
  std::vector<Range> chunks_;
  std::vector<Start> starts_;
  Buffer<CaseControlWeight> weights_;
  Workers& workers_;
  double area_ = 0;
};

// For each unit of a level's weight, the pairs that it is rightly ordered in, and all its pairs.
struct Placements {
  Placements(Weights all, Weights here, Weights below)
      : of_case{below.controls + here.controls / 2, all.controls},
        of_control{all.cases - below.cases - here.cases / 2, all.cases} {}

  Term operator()(CaseControlWeight weight) const {
    return of_case * weight.as_case() + of_control * weight.as_control();
  }

  Term of_case, of_control;
};

// `order` lists slots, within strata.
Term sum_auc(MarkerOrder order, const CasesAndControls& at, std::size_t stratum, Term* terms,
             Workers& workers) {
  const Range slots = at.timeline.stratum(stratum);
  const Levels levels(order, slots, at.weights.data(), workers);
  const Weights all = levels.total();
  if (terms) {
    const double credit = pair_credit(at.timeline.in_one_cluster, slots.begin);
    levels.for_each_level([=, &levels](Range rows, std::size_t, Weights here, Weights below, auto) {
      const Placements placements(all, here, below);
      for (std::size_t i = rows.begin; i < rows.end; ++i) {
        prefetch(terms + order.positions[std::min(i + kLookAhead, slots.end - 1)]);
        terms[order.positions[i]] = placements(levels.weight(i)) * credit;
      }
    });
  }
  return {levels.area(), all.cases * all.controls};
}

// One model's order of slots, for as long as its marker and the groups stay the same.
class SlotOrder {
 public:
  MarkerOrder at(const AtHorizon& at, std::size_t model, Workers& workers) {
    if (at.markers[model] == marker_ && at.groups == groups_) return order_;
    marker_ = at.markers[model];
    groups_ = at.groups;
    const Range all{0, at.timeline.size()};
    return order_ = order_of_slots(at, marker_->within_strata(workers), all, room_, workers);
  }

 private:
  std::shared_ptr<const Marker> marker_;
  SharedGroups groups_;
  Buffer<Row> room_;
  MarkerOrder order_{};
};

// `positive` and `all` each hold a weight of cases and one of controls.
template <Accuracy kMeasure>
Term accuracy_of(Term positive, Term all) {
  const auto [true_positive, false_positive] = positive;
  const auto [false_negative, true_negative] = all - positive;
  if (kMeasure == kSensitivity) return {true_positive, all.numerator};
  if (kMeasure == kSpecificity) return {true_negative, all.denominator};
  if (kMeasure == kPositivePredictive) return {true_positive, true_positive + false_positive};
  return {true_negative, true_negative + false_negative};
}

// Not a ratio, but the weights of the cases and of the controls above the `cut` lowest levels.
HorizonMetric positives(const Row* levels, Row cut) {
  return sum_of_terms([=](std::size_t slot, CaseControlWeight weight) {
    return Term{weight.as_case(), weight.as_control()} * (levels[slot] > cut);
  });
}

template <Accuracy kMeasure>
void finish_accuracy(const AtHorizon& at, const RatioSums& positive, const RatioSums& all,
                     const AccuracyOutput& out, std::size_t cut, Workers& workers) {
  std::vector<Term> totals;
  for (std::size_t s = 0; s < all.totals.size(); ++s)
    totals.push_back(accuracy_of<kMeasure>(positive.totals[s], all.totals[s]));
  const auto term_at = [of_positive = positive.terms, of_all = all.terms](std::size_t slot) {
    return accuracy_of<kMeasure>(of_positive[slot], of_all[slot]);
  };
  finish_ratio(at, totals, term_at, AcrossStrata::kShare, out[kMeasure].only(cut), workers);
}

}  // namespace

void estimate_aucs(const Horizons& horizons, const ModelsOutput<HorizonEstimate>& out,
                   Workers& workers) {
  const Pairing pairing(horizons.sample, out);
  const std::vector<double> draws = horizons.sample.draws_of_whole_strata(workers);
  std::vector<SlotOrder> orders(out.models.size());
  RatioSums sums;
  horizons.for_each(workers, [&](std::size_t h, const AtHorizon& at) {
    for (std::size_t m = 0; m < orders.size(); ++m) {
      const auto metric = std::bind_front(sum_auc, orders[m].at(at, m, workers));
      sums.find(at, metric, pairing[m].needs_influence(), workers);
      for (std::size_t s = 0; s < draws.size(); ++s)
        sums.totals[s] = sums.totals[s] * (1 / draws[s]);
      finish_ratio(at, sums, AcrossStrata::kPairs, pairing[m].only(h), workers);
    }
    pairing.pair(h, workers);
  });
}

double fill_roc_curve(const AtHorizon& at, const SortedMarker& marker, Range range, RocTable out,
                      Workers& workers) {
  Buffer<Row> room;
  const Levels levels(order_of_slots(at, marker, range, room, workers), range, at.weights.data(),
                      workers);
  const Weights all = levels.total();
  out.sensitivity[0] = all.cases / all.cases;  // NaN throughout if there is no case.
  out.specificity[0] = 0 / all.controls;
  levels.for_each_level([=, values = marker.values.data()](Range rows, std::size_t level, Weights,
                                                           Weights, Weights negative) {
    out.thresholds[level + 1] = values[rows.begin];
    out.sensitivity[level + 1] = (all.cases - negative.cases) / all.cases;
    out.specificity[level + 1] = negative.controls / all.controls;
  });
  return all.cases / (all.cases + all.controls);
}

void estimate_accuracy(const AtHorizon& at, const SortedMarker& marker, Range range,
                       const Row* cuts, const AccuracyOutput& out, Workers& workers) {
  Buffer<Row> room;
  const MarkerOrder order = order_of_slots(at, marker, range, room, workers);
  std::vector<Row> levels(at.timeline.size());  // By slot, from 1 on; 0 outside the range.
  Row level = 0;
  for (auto [i, end] = range; i < end; ++i)
    levels[order.positions[i]] = level += order.opens_level(i);

  RatioSums all;
  all.find(at, positives(levels.data(), 0), true, workers);
  PerWorker<RatioSums> by_worker(workers);
  const auto estimate = [&](std::size_t k, Workers& task_workers, unsigned worker) {
    RatioSums& positive = by_worker[worker];
    positive.find(at, positives(levels.data(), cuts[k]), true, task_workers);
    finish_accuracy<kSensitivity>(at, positive, all, out, k, task_workers);
    finish_accuracy<kSpecificity>(at, positive, all, out, k, task_workers);
    finish_accuracy<kPositivePredictive>(at, positive, all, out, k, task_workers);
    finish_accuracy<kNegativePredictive>(at, positive, all, out, k, task_workers);
  };
  for_each_or_share(out[0].count, 1, workers, estimate);
}

}  // namespace concordant
