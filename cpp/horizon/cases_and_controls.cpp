#include "horizon/cases_and_controls.hpp"

#include <algorithm>

#include "sample/censoring_effect.hpp"

namespace concordant {
namespace {

bool is_at_risk(const CensoringCurves& sample, std::size_t position, std::size_t at) {
  return !is_entry(sample.marks[position]) &&
         (!sample.other_end || sample.other_end[position] < at);
}

// Who stands for those free of events at the horizon. A row censored exactly there is among them.
struct Survivors {
  std::size_t first;   // They leave from this position on, and entered before it.
  std::size_t passed;  // The first position after the horizon.
  bool are_known;
};

Survivors find_survivors(const CensoringCurves& sample, Range stratum, Range at_horizon) {
  const auto [reached, passed] = at_horizon;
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

// `supplied` is 1 / G at the horizon, if a curve was given.
HorizonSizes weigh_rows(const CensoringCurves& sample, Range stratum, Survivors survivors,
                        std::optional<double> supplied, CaseControlWeight* weights,
                        Workers& task_workers) {
  const auto [first, passed, are_known] = survivors;
  const Ipcw model = sample.ipcw;
  double inverse = 0, hazard = 0;
  if (supplied) {
    inverse = *supplied;
  } else if (first < stratum.end) {
    inverse = model.inverse[first];
    hazard = model.hazard_ratio ? model.hazard_before[first] : 0;
  }

  const auto weigh_chunk = [&, first = first, passed = passed](Range chunk) {
    HorizonSizes sizes;
    const auto put = [&](std::size_t p, double as_case, double as_control) {
      weights[p] = {as_case, as_control};
      const double sampled = sample.weight(p) * !is_entry(sample.marks[p]);
      if (sample.has_single_rows()) return sizes.add(sampled, as_case, as_control);
      const double rows =
          sample.counts ? sample.counts[p] : static_cast<double>(sample.rows_with_weight(p));
      sizes.add(sampled, as_case, as_control, rows, sample.concentration(p));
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
      std::fill(weights + cut, weights + chunk.end, CaseControlWeight{0, inverse});
      const auto alike = static_cast<double>(chunk.end - cut);
      sizes += HorizonSizes{.rows = alike,
                            .weight = alike,
                            .controls = alike,
                            .control_weight = alike,
                            .squared_control_weight = alike,
                            .uncensored_control_squares = alike}
                   .with_controls_times(inverse);
    }
    return sizes;
  };
  auto sizes = sum_over_chunks<HorizonSizes>(stratum, task_workers, weigh_chunk);
  sizes.is_followed = are_known;
  return sizes;
}

}  // namespace

HorizonSizes& HorizonSizes::operator+=(const HorizonSizes& other) {
  rows += other.rows;
  weight += other.weight;
  cases += other.cases;
  controls += other.controls;
  case_weight += other.case_weight;
  control_weight += other.control_weight;
  squared_case_weight += other.squared_case_weight;
  squared_control_weight += other.squared_control_weight;
  uncensored_case_squares += other.uncensored_case_squares;
  uncensored_control_squares += other.uncensored_control_squares;
  return *this;
}

WeightedCohort WeightedCohort::without_groups() const {
  WeightedCohort plain = *this;
  plain.timeline = by_position_;
  plain.groups = nullptr;
  return plain;
}

CasesAndControls::CasesAndControls(const LifeTable& table, const Horizon& horizon,
                                   Workers& workers) {
  weigh(table, horizon, false, workers);
}

CasesAndControls::CasesAndControls(const Sample& sample, const Horizon& horizon,
                                   SharedGroups censoring_groups, Workers& workers) {
  groups = std::move(censoring_groups);
  order_ = sample.sorted(workers).order.data();
  curves_.other_end = sample.other_ends(workers);
  weigh(sample, horizon, sample.has_censoring_strata(), workers);
}

Range CasesAndControls::curves_of(std::size_t stratum) const {
  return groups ? groups->within(timeline.stratum(stratum)) : Range{stratum, stratum + 1};
}

template <class Visit>
void CasesAndControls::for_each_curve(std::size_t stratum, Workers& workers,
                                      const Visit& visit) const {
  const Range all = curves_of(stratum);
  const auto bounds = curves_.bounds.subspan(all.begin, all.size() + 1);
  for_each_block(bounds, workers, [&](Range some, Workers& task_workers, unsigned) {
    for (std::size_t curve = all.begin + some.begin; curve < all.begin + some.end; ++curve)
      visit(curve, curves_.stratum(curve), task_workers);
  });
}

void CasesAndControls::weigh(const Cohort& cohort, const Horizon& horizon,
                             bool has_censoring_strata, Workers& workers) {
  by_position_ = cohort.timeline(workers);
  std::span<const Row> emptied;
  if (groups) {
    timeline = groups->by_stratum;
    curves_ = {groups->by_group, {groups->inverse.data(), true}};
  } else {
    timeline = by_position_;
    curves_ = {timeline, cohort.ipcw(workers).view(), curves_.other_end};
    if (cohort.has_entry()) emptied = cohort.ipcw(workers).emptied;
  }
  has_cox_weights = curves_.ipcw.hazard_ratio;
  weights = Buffer<CaseControlWeight>(timeline.size());
  sizes.resize(timeline.strata());
  obstacles.resize(timeline.strata());
  survivors_.resize(curves_.strata());

  std::vector<HorizonSizes> by_curve(curves_.strata());
  for_each_stratum(timeline, workers, [&](std::size_t s, Range stratum, Workers& stratum_workers) {
    const Range at_horizon = horizon.positions(by_position_, s);
    for_each_curve(s, stratum_workers, [&](std::size_t curve, Range slots, Workers& task_workers) {
      const auto slot = [&](std::size_t p) { return groups ? groups->slot_from(curve, p) : p; };
      const Survivors survivors =
          find_survivors(curves_, slots, {slot(at_horizon.begin), slot(at_horizon.end)});
      survivors_[curve] = survivors.first;
      by_curve[curve] =
          weigh_rows(curves_, slots, survivors, horizon.inverse, weights.data(), task_workers);
    });

    bool any_is_lost = false;
    for (auto [curve, end] = curves_of(s); curve < end; ++curve) {
      sizes[s] += by_curve[curve];
      any_is_lost |= by_curve[curve].rows > 0 && !by_curve[curve].is_followed;
    }
    if (any_is_lost && has_censoring_strata) obstacles[s] = lost_group(s, at_horizon, by_curve);
    if (!emptied.empty() && emptied[s] < at_horizon.end)
      obstacles[s] = undefined_at(Undefined::Cause::kEmptiedRiskSet, timeline, emptied[s]);
    sizes[s].lacks_weights = horizon.inverse ? *horizon.inverse == 0 : obstacles[s].has_value();
    // The only stratum keeps its sizes, for the error that says why it has no estimate.
    const bool is_left_out =
        timeline.strata() > 1 && (cohort.is_left_out(s) || sizes[s].lacks_weights);
    sizes[s].is_followed = sizes[s].rows > 0 && !any_is_lost && !is_left_out;
    if (!sizes[s].is_followed)
      std::fill_n(weights.data() + stratum.begin, stratum.size(), CaseControlWeight{0, 0});
  });
}

std::optional<Undefined> CasesAndControls::lost_group(
    std::size_t stratum, Range at_horizon, std::span<const HorizonSizes> by_group) const {
  if (!find_survivors({by_position_, {}}, by_position_.stratum(stratum), at_horizon).are_known)
    return {};
  std::size_t group = curves_of(stratum).begin;
  while (by_group[group].rows == 0 || by_group[group].is_followed) ++group;
  std::size_t last = curves_.stratum(group).end - 1;
  while (curves_.weight(last) == 0) --last;
  const Key end = by_position_.times()[groups->positions[last]];
  return Undefined(Undefined::Cause::kLostGroup, end, by_position_.time_kind, group);
}

void CasesAndControls::add_censoring_effect(std::size_t stratum, Term* terms,
                                            Workers& workers) const {
  if (!are_weights_from_sample()) return;
  for_each_curve(stratum, workers, [&](std::size_t curve, Range slots, Workers&) {
    const auto add = [terms, sampled = curves_.weights](std::size_t slot, Term effect) {
      terms[slot] += effect * (sampled ? sampled[slot] : 1);
    };
    if (curves_.has_entry()) {
      for_each_censoring_effect<true>(curves_, slots, survivors_[curve], terms, add);
    } else {
      for_each_censoring_effect<false>(curves_, slots, survivors_[curve], terms, add);
    }
  });
}

}  // namespace concordant
