#include "horizon/roles.hpp"

#include <algorithm>

namespace concordant {
namespace {

bool is_at_risk(const FollowedSample& sample, std::size_t position, std::size_t at) {
  return !is_entry(sample.marks[position]) &&
         (!sample.other_end || sample.other_end[position] < at);
}

// `supplied` is 1 / G at the horizon, or null.
HorizonSizes weigh_rows(const FollowedSample& sample, Range stratum, Survivors survivors,
                        const double* supplied, CaseControlWeight* weights, Workers& task_workers) {
  const auto [first, passed, followed] = survivors;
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
      const double own = sample.weight(p) * !is_entry(sample.marks[p]);
      if (!sample.pooled && !sample.counts) return sizes.add(own, as_case, as_control);
      const double rows =
          sample.counts ? sample.counts[p] : static_cast<double>(sample.rows_with_weight(p));
      sizes.add(own, as_case, as_control, rows, sample.concentration(p));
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
  sizes.followed = followed;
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
  uncensored_case_squares += other.uncensored_case_squares;
  uncensored_control_squares += other.uncensored_control_squares;
  return *this;
}

CasesAndControls::CasesAndControls(const FollowedSample& sample, const Horizons& horizons,
                                   std::size_t h, bool with_terms, Room& room, Workers& workers)
    : sample_(sample),
      reached_(horizons.reached + h * sample.strata()),
      passed_(horizons.passed + h * sample.strata()),
      left_out_(horizons.left_out ? horizons.left_out + h * sample.strata() : nullptr),
      inverse_(horizons.inverse ? horizons.inverse + h : nullptr),
      groups_(horizons.groups.empty() ? nullptr : horizons.groups[h]),
      room_(room),
      survivors_(sample.strata()) {
  if (!groups_) return;
  const std::size_t size = sample.size();
  double* weights = sample.weights ? room.weights.at_least(size) : nullptr;
  if (weights) groups_->to_slots({0, size}, sample.weights, weights, workers);
  grouped_ = {groups_->view(weights), {room.inverse.at_least(size), true}};
  if (sample.counts) {
    double* counts = sample.has_sampling_weights() ? room.counts.at_least(size) : weights;
    if (counts != weights) groups_->to_slots({0, size}, sample.counts, counts, workers);
    grouped_.counts = counts;
  }
  survivors_.resize(grouped_.strata());
  std::vector<Row> emptied(grouped_.strata());
  fill_time_weights(grouped_, TimeWeight::kInverseObservation, room.inverse.data(), emptied.data(),
                    workers);
  room.roles.at_least(size);
  if (with_terms) room.terms.at_least(size);
}

template <class Visit>
void CasesAndControls::for_each_group(std::size_t stratum, Workers& workers,
                                      const Visit& visit) const {
  const Range own = groups_->within(sample_.stratum(stratum));
  const auto bounds = grouped_.bounds.subspan(own.begin, own.size() + 1);
  for_each_block(bounds, workers, [&](Range some, Workers& task_workers, unsigned) {
    for (std::size_t g = own.begin + some.begin; g < own.begin + some.end; ++g) {
      visit(g, grouped_.stratum(g), task_workers);
    }
  });
}

HorizonSizes CasesAndControls::weigh(std::size_t s, CaseControlWeight* weights,
                                     Workers& task_workers) {
  const Range stratum = sample_.stratum(s);
  HorizonSizes sizes;
  if (groups_) {
    sizes = weigh_groups(s, weights, task_workers);
  } else {
    const Survivors survivors = find_survivors(sample_, stratum, reached_[s], passed_[s]);
    survivors_[s] = survivors.first;
    sizes = weigh_rows(sample_, stratum, survivors, inverse_, weights, task_workers);
  }
  if (left_out_ && left_out_[s]) sizes.followed = 0;
  if (sizes.followed == 0)
    std::fill(weights + stratum.begin, weights + stratum.end, CaseControlWeight{0, 0});
  return sizes;
}

HorizonSizes CasesAndControls::weigh_groups(std::size_t s, CaseControlWeight* weights,
                                            Workers& workers) {
  const Range own = groups_->within(sample_.stratum(s));
  std::vector<HorizonSizes> parts(own.size());
  for_each_group(s, workers, [&](std::size_t g, Range slots, Workers& task_workers) {
    const Survivors survivors = find_survivors(grouped_, slots, groups_->slot_from(g, reached_[s]),
                                               groups_->slot_from(g, passed_[s]));
    survivors_[g] = survivors.first;
    parts[g - own.begin] =
        weigh_rows(grouped_, slots, survivors, nullptr, room_.roles.data(), task_workers);
  });
  groups_->from_slots(sample_.stratum(s), room_.roles.data(), weights, workers);
  HorizonSizes sizes;
  for (const HorizonSizes& part : parts) sizes += part;
  const auto is_lost = [](const HorizonSizes& part) { return part.rows > 0 && part.followed == 0; };
  sizes.followed = sizes.rows > 0 && std::none_of(parts.begin(), parts.end(), is_lost);
  return sizes;
}

void CasesAndControls::add_censoring_effect(std::size_t s, Term* terms, Workers& workers) const {
  const Range stratum = sample_.stratum(s);
  if (!sample_.ipcw.from_sample) return;
  if (!groups_) return concordant::add_censoring_effect(sample_, stratum, survivors_[s], terms);
  Term* by_slot = room_.terms.data();
  groups_->to_slots(stratum, terms, by_slot, workers);
  for_each_group(s, workers, [&](std::size_t g, Range slots, Workers&) {
    concordant::add_censoring_effect(grouped_, slots, survivors_[g], by_slot);
  });
  groups_->from_slots(stratum, by_slot, terms, workers);
}

std::vector<HorizonSizes> fill_case_control_weights(const FollowedSample& sample,
                                                    const Horizons& horizons, std::size_t h,
                                                    CaseControlWeight* weights, Workers& workers) {
  CasesAndControls::Room room;
  CasesAndControls roles(sample, horizons, h, false, room, workers);
  std::vector<HorizonSizes> sizes(sample.strata());
  for_each_stratum(sample, workers, [&](std::size_t s, Range, Workers& task_workers) {
    sizes[s] = roles.weigh(s, weights, task_workers);
  });
  return sizes;
}

}  // namespace concordant
