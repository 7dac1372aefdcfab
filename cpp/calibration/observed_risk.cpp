#include "calibration/observed_risk.hpp"

#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// Some of a sample's rows, as a sample of their own.
class Subset {
 public:
  template <class Belongs>
  void select(const SortedSample& all, const Belongs& belongs, std::size_t reached,
              std::size_t passed) {
    Mark* marks = marks_.at_least(all.size() + 1);
    double* weights = all.weights ? weights_.at_least(all.size() + 1) : nullptr;
    std::size_t count = 0;
    Mark opens = 0;
    const auto take = [&](Range positions, Mark may_open) {
      for (std::size_t p = positions.begin; p < positions.end; ++p) {
        const bool is_in = belongs(p);
        opens |= all.marks[p] & may_open;
        marks[count] = static_cast<Mark>((all.marks[p] & ~kNewValue) | opens);
        if (weights) weights[count] = all.weights[p];
        count += is_in;
        opens = static_cast<Mark>(opens * !is_in);
      }
      return count;
    };
    reached_ = take({0, reached}, kNewValue);
    passed_ = take({reached, passed}, kNewValue);
    opens = kNewValue;
    take({passed, all.size()}, 0);  // Later times need not be told apart.
    bounds_[1] = static_cast<Row>(count);
    sample_ = {marks, bounds_, weights, all.has_entry() ? count / 2 : count};
  }

  GroupRisk risk() const {
    GroupRisk group;
    double survival = 1;
    bool emptied = false;
    for_each_risk_set(sample_, {0, sample_.size()}, [&](const RiskSet& set) {
      if (set.positions.begin == 0) group = {set.at_risk, 0, 1.0 * (set.at_risk > 0)};
      if (set.positions.begin >= passed_) return;
      if (set.all_events() > 0) {
        const double mass = survival / set.at_risk;
        group.incidence += mass * set.events;
        survival = mass * set.survivors;
      }
      emptied |= survival == 0 && set.entered > 0;
      if (set.entered > set.censored) group.size += (set.entered - set.censored) / survival;
      const bool is_cut = set.positions.begin >= reached_ && set.survivors > 0;
      group.followed = !emptied && (set.remaining > 0 || is_cut || survival == 0);
    });
    return group;
  }

 private:
  Buffer<Mark> marks_;
  Buffer<double> weights_;
  Row bounds_[2] = {};
  Timeline sample_;
  std::size_t reached_ = 0, passed_ = 0;
};

}  // namespace

void evaluate_observed_over_expected(const FollowedSample& sample, std::span<const Row> order,
                                     const Horizons& horizons, const double* risk,
                                     HorizonSizes* sizes, const RatioOutput& out,
                                     Workers& workers) {
  const Buffer<double> predicted(sample.size());
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    gather(risk, order.subspan(chunk.begin, chunk.size()),
           [to = predicted.data() + chunk.begin](std::size_t i, double own) { to[i] = own; });
  });
  const auto counts =
      sum_of_terms([&, has_entry = sample.has_entry()](std::size_t p, CaseControlWeight weight) {
        const double observed = weight.as_case() + weight.as_control();
        return Term{weight.as_case(), observed * (has_entry ? predicted[p] : 1)};
      });
  HorizonWork work;
  Term* terms = work.run(sample, horizons, 0, counts, true, sizes, out.totals, workers);
  // Under a model of censoring the weights need not add up to the rows', so they are scaled to.
  const bool needs_scaling = !sample.ipcw.from_sample;
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    const HorizonSizes& own = sizes[s];
    if (sample.has_entry() || own.followed == 0) return;
    const double seen = reciprocal(own.case_weight + own.control_weight);
    const double incidence = own.incidence();
    const auto expect = [&](Range chunk) {
      Sum expected;
      for (auto [p, end] = chunk; p < end; ++p) {
        if (needs_scaling) {
          const double gap = terms[p].numerator - incidence * terms[p].denominator;
          terms[p].numerator = gap * seen * own.weight + incidence * sample.weight(p);
        }
        expected += terms[p].denominator = sample.weight(p) * predicted[p];
      }
      return expected;
    };
    out.totals[s].denominator = sum_over_chunks<Sum>(stratum, task_workers, expect).value();
    if (needs_scaling) out.totals[s].numerator = incidence * own.weight;
  });
  out.record(sample, 0, [terms](std::size_t p) { return terms[p]; }, workers);
}

void fill_group_risks(const SortedSample& sample, ScoreGroups groups, std::size_t reached,
                      std::size_t passed, GroupRisk* risks, Workers& workers) {
  const Buffer<double> scores(sample.size());
  gather(groups.score, sample.order, [&](std::size_t p, double score) { scores[p] = score; });
  PerWorker<Subset> subsets(workers);
  workers.for_each(groups.above.size(), [&](std::size_t g, unsigned worker) {
    const auto belongs = [score = scores.data(), above = groups.above[g], up_to = groups.up_to[g]](
                             std::size_t p) { return (score[p] > above) & (score[p] <= up_to); };
    subsets[worker].select(sample, belongs, reached, passed);
    risks[g] = subsets[worker].risk();
  });
}

}  // namespace concordant
