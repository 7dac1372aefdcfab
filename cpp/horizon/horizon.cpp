#include "horizon/horizon.hpp"

#include <algorithm>
#include <vector>

#include "base/buffer.hpp"

namespace concordant {
namespace {

bool is_at_risk(const FollowedSample& sample, std::size_t position, std::size_t at) {
  return !is_entry(sample.marks[position]) &&
         (!sample.other_end || sample.other_end[position] < at);
}

HorizonSizes weigh_rows(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                        std::size_t s, Survivors& survivors, RoleWeight* weights, Workers& team) {
  const Range stratum = sample.stratum(s);
  const std::size_t cell = h * sample.strata() + s;
  survivors = find_survivors(sample, stratum, horizons.reached[cell], horizons.passed[cell]);
  const auto [first, passed, followed] = survivors;
  const Observation model = sample.observation;
  double inverse = 0, hazard = 0;
  if (horizons.inverse) {
    inverse = horizons.inverse[h];
  } else if (first < stratum.end) {
    inverse = model.inverse[first];
    hazard = model.hazard_ratio ? model.hazard_before[first] : 0;
  }

  const auto weigh_chunk = [&, first = first, passed = passed](Range chunk) {
    HorizonSizes sizes;
    const auto put = [&](std::size_t p, double as_case, double as_control) {
      weights[p] = {as_case, as_control};
      const double own = sample.weight(p) * !is_entry(sample.marks[p]);
      if (!sample.table) return sizes.add(own, as_case, as_control);
      HorizonSizes as_one;
      as_one.add(own, as_case, as_control);
      const auto rows = static_cast<double>(sample.rows_with_weight(p));
      sizes += as_one.shared_among(rows, sample.concentration(p));
    };
    const auto as_survivor = [&](std::size_t p) {
      const double weight = sample.weight(p) * is_at_risk(sample, p, first);
      if (!model.hazard_ratio) return weight * inverse;
      return weight > 0 ? weight * std::exp(hazard * model.hazard_ratio[p]) : 0;
    };
    const std::size_t cut = std::clamp(passed, chunk.begin, chunk.end);
    for (std::size_t p = chunk.begin; p < cut; ++p) {
      const Mark mark = sample.marks[p];
      const double weight = sample.weight(p) * model.inverse[p];
      const double surviving = p >= first && is_censored(mark) ? as_survivor(p) : 0;
      put(p, weight * is_event(mark), weight * is_competing(mark) + surviving);
    }
    if (sample.weights || sample.other_end || model.hazard_ratio) {
      for (std::size_t p = cut; p < chunk.end; ++p) put(p, 0, as_survivor(p));
    } else {
      std::fill(weights + cut, weights + chunk.end, RoleWeight{0, inverse});
      const auto alike = static_cast<double>(chunk.end - cut);
      sizes += HorizonSizes{.rows = alike,
                            .weight = alike,
                            .controls = alike,
                            .control_weight = alike,
                            .squared_control_weight = alike}
                   .with_controls_times(inverse);
    }
    return sizes;
  };
  auto sizes = sum_over_chunks<HorizonSizes>(stratum, team, weigh_chunk);
  sizes.followed = followed;
  if (!followed) std::fill(weights + stratum.begin, weights + stratum.end, RoleWeight{0, 0});
  return sizes;
}

}  // namespace

Survivors find_survivors(const FollowedSample& sample, Range stratum, std::size_t reached,
                         std::size_t passed) {
  for (std::size_t p = reached; p < stratum.end; ++p) {
    const bool is_event_free = p >= passed || is_censored(sample.marks[p]);
    if (is_event_free && is_at_risk(sample, p, reached) && sample.weight(p) > 0) {
      return {reached, passed, true};
    }
  }
  // No one is free of events at the horizon. That is known if the last rows left by events.
  bool any_event = false;
  for (std::size_t p = passed; p-- > stratum.begin;) {
    const Mark mark = sample.marks[p];
    if (sample.weight(p) > 0 && is_censored(mark)) return {passed, passed, false};
    any_event |= sample.weight(p) > 0 && !is_entry(mark);
    if (any_event && (mark & kNewValue)) break;
  }
  return {passed, passed, any_event};
}

HorizonSizes& HorizonSizes::operator+=(const HorizonSizes& other) {
  rows += other.rows;
  weight += other.weight;
  cases += other.cases;
  controls += other.controls;
  case_weight += other.case_weight;
  control_weight += other.control_weight;
  squared_case_weight += other.squared_case_weight;
  squared_control_weight += other.squared_control_weight;
  return *this;
}

Term* HorizonWork::run(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                       const HorizonMetric& metric, bool with_terms, HorizonSizes* sizes,
                       Term* totals, Workers& workers) {
  RoleWeight* weights = weights_.at_least(sample.size());
  Term* terms = with_terms ? terms_.at_least(sample.size()) : nullptr;
  if (terms && sample.table) own_parts_.assign(sample.size(), {});
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& team) {
    Survivors survivors;
    sizes[s] = weigh_rows(sample, horizons, h, s, survivors, weights, team);
    if (!survivors.followed) {
      totals[s] = {};
      if (terms) std::fill(terms + stratum.begin, terms + stratum.end, Term{});
      return;
    }
    totals[s] = metric({h, stratum, weights, sizes[s], own_parts_.data()}, terms, team);
    if (terms && sample.observation.from_sample) {
      add_censoring_effect(sample, stratum, survivors.first, terms);
    }
  });
  return terms;
}

void evaluate_at_horizons(const FollowedSample& sample, const Horizons& horizons,
                          const HorizonMetric& metric, HorizonSizes* sizes, const RatioOutput& out,
                          Workers& workers) {
  PerWorker<HorizonWork> work(workers);
  for_each_or_share(horizons.count, 1, workers, [&](std::size_t h, Workers& crew, unsigned worker) {
    const std::size_t first = h * sample.strata();
    const Term* terms = work[worker].run(sample, horizons, h, metric, out.wants(h), sizes + first,
                                         out.totals + first, crew);
    out.record(
        sample, h, [terms](std::size_t p) { return terms[p]; }, crew, work[worker].own_parts());
  });
}

void fill_role_weights(const FollowedSample& sample, const Horizons& horizons, std::size_t h,
                       RoleWeight* weights, Workers& workers) {
  for_each_stratum(sample, workers, [&](std::size_t s, Range, Workers& team) {
    Survivors survivors;
    weigh_rows(sample, horizons, h, s, survivors, weights, team);
  });
}

}  // namespace concordant
