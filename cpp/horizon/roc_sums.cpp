#include "horizon/roc_sums.hpp"

#include <vector>

#include "base/buffer.hpp"

namespace concordant {
namespace {

struct Weights {
  double cases = 0;
  double controls = 0;

  Weights operator+(Weights other) const {
    return {cases + other.cases, controls + other.controls};
  }
};

// The weights of cases and controls along the marker, in chunks that threads can walk alone.
class Levels {
 public:
  Levels(MarkerOrder order, Range range, const CaseControlWeight* by_position, Workers& workers)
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
      gather(by_position, {order.positions + begin, end - begin},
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
    Start own;
    for (auto [i, end] = chunks_[chunk]; i < end; ++own.level) {
      const std::size_t first = i;
      Weights here;
      do {
        here = here + Weights{weights[i - offset].as_case(), weights[i - offset].as_control()};
      } while (++i < end && !order.opens_level(i));
      const Weights below = start.below + own.below;
      own.below = own.below + here;
      visit(Range{first, i}, start.level + own.level, here, below, start.below + own.below);
    }
    return own;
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

}  // namespace

HorizonMetric auc_metric(MarkerOrder order, const Flag* in_one_cluster) {
  return [=](const StratumAtHorizon& stratum, Term* terms, Workers& task_workers) {
    const Levels levels(order, stratum.positions, stratum.weights, task_workers);
    const Weights all = levels.total();
    const std::size_t last = stratum.positions.end - 1;
    if (terms) {
      const double credit = pair_credit(in_one_cluster, stratum.positions.begin);
      levels.for_each_level(
          [=, &levels](Range rows, std::size_t, Weights here, Weights below, auto) {
            const Placements placements(all, here, below);
            for (std::size_t i = rows.begin; i < rows.end; ++i) {
              prefetch(terms + order.positions[std::min(i + kLookAhead, last)]);
              terms[order.positions[i]] = placements(levels.weight(i)) * credit;
            }
          });
    }
    return Term{levels.area(), all.cases * all.controls};
  };
}

double fill_roc_curve(MarkerOrder order, const std::uint64_t* values, Range range,
                      const CaseControlWeight* weights, RocTable out, Workers& workers) {
  const Levels levels(order, range, weights, workers);
  const Weights all = levels.total();
  out.sensitivity[0] = all.cases / all.cases;  // NaN throughout if there is no case.
  out.specificity[0] = 0 / all.controls;
  levels.for_each_level([=](Range rows, std::size_t level, Weights, Weights, Weights negative) {
    out.thresholds[level + 1] = values[rows.begin];
    out.sensitivity[level + 1] = (all.cases - negative.cases) / all.cases;
    out.specificity[level + 1] = negative.controls / all.controls;
  });
  return all.cases / (all.cases + all.controls);
}

void number_levels(MarkerOrder order, Range range, Row* levels) {
  Row level = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    level += order.opens_level(i);
    levels[order.positions[i]] = level;
  }
}

HorizonMetric positives_metric(const Row* levels, Row cut) {
  return sum_of_terms([=](std::size_t p, CaseControlWeight weight) {
    return Term{weight.as_case(), weight.as_control()} * (levels[p] > cut);
  });
}

}  // namespace concordant
