#include "concordance/pair_options.hpp"

#include "pairs/events.hpp"
#include "timeline/undefined.hpp"

namespace concordant {
namespace {

const IpcwArrays& time_weights(const Cohort& sample, Weighting weighting, Workers& workers) {
  if (weighting == Weighting::kUno || sample.has_supplied_curve()) return sample.ipcw(workers);
  return sample.estimated_weights(
      weighting == Weighting::kPeto ? TimeWeight::kPeto : TimeWeight::kLogRank, workers);
}

std::vector<LastEvent> last_events(const Timeline& sample, const Row* last, Workers& workers) {
  std::vector<LastEvent> found(sample.strata());
  find_last_events(sample, last, found.data(), workers);
  return found;
}

// A stratum whose risk set empties too soon is left out, unless no other has an event to count.
void settle_events_without_weight(const Timeline& sample, Row* last, const IpcwArrays& weights,
                                  Workers& workers) {
  const std::vector<LastEvent> events = last_events(sample, last, workers);
  std::optional<Undefined> fault;
  bool any_left = false;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Row position = events[s].position;
    if (position == sample.bounds[s + 1]) continue;
    if (weights.inverse[position] > 0) {
      any_left = true;
      continue;
    }
    if (weights.emptied.empty()) throw undefined_at(Undefined::Cause::kPastCurve, sample, position);
    if (!fault) fault = undefined_at(Undefined::Cause::kEmptiedRiskSet, sample, weights.emptied[s]);
    last[s] = sample.bounds[s];
  }
  if (fault && !any_left) throw *fault;
}

}  // namespace

CohortPairs::CohortPairs(const Cohort& given, PairOptions options, Workers& workers) {
  const Timeline& sample = given.timeline(workers);
  last_.assign(sample.bounds.begin() + 1, sample.bounds.end());
  const bool is_logrank = options.weighting == Weighting::kLogRank;
  weight_exponent = given.weight_exponent() * (is_logrank ? 1 : 2);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    if (options.tau != PairOptions().tau) last_[s] = first_after(sample, s, options.tau);
    if (given.is_left_out(s)) last_[s] = sample.bounds[s];
  }
  rule = {.first = sample.bounds.data(),
          .last = last_.data(),
          .uno = {},
          .has_competing = given.has_competing()};
  if (options.weighting != Weighting::kHarrell && !options.horizon) {
    const IpcwArrays& weights = time_weights(given, options.weighting, workers);
    if (given.has_entry() || given.has_supplied_curve())
      settle_events_without_weight(sample, last_.data(), weights, workers);
    if (options.weighting == Weighting::kUno) {
      rule.uno = weights.view();
    } else {
      rule.time_weights = weights.inverse.data();
    }
    // An event's part in Uno's C grows about as 1 / K, as its partners dwindle.
    if (!is_logrank) rule.event_weights = weights.inverse.data();
  }
}

Pairs::Pairs(const Sample& given, PairOptions options, Workers& workers, const Flag* in_one_cluster)
    : CohortPairs(given, options, workers), sample(given.sorted(workers)) {
  if (!in_one_cluster) in_one_cluster = sample.in_one_cluster;
  std::vector<Flag> in_open_stratum;
  if (options.weighting == Weighting::kLogRank && sample.in_one_cluster) {
    // Dividing by the number at risk already takes one factor off a whole stratum's pairs.
    for (std::size_t p = 0; p < sample.size(); ++p)
      in_open_stratum.push_back(in_one_cluster[p] && !sample.in_one_cluster[p]);
    in_one_cluster = in_open_stratum.data();
  }
  sample = given.with_pairs_drawn_once(in_one_cluster, weights_, workers);
  if (options.horizon) weigh_at_horizon(options.horizon->only(workers), workers);
}

void Pairs::weigh_at_horizon(const AtHorizon& at, Workers& workers) {
  Buffer<double> weights = at.ipcw(workers);
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p) weights[p] *= sample.weight(p);
  });
  weights_ = std::move(weights);
  sample.weights = weights_.data();
}

PairRule CohortPairs::between(std::vector<Row>& first, std::vector<Row>& last) const {
  for (std::size_t s = 0; s < last_.size(); ++s) {
    first[s] = std::min(first[s], last_[s]);
    last[s] = std::min(last[s], last_[s]);
  }
  PairRule narrowed = rule;
  narrowed.first = first.data();
  narrowed.last = last.data();
  return narrowed;
}

std::optional<LatestEvent> find_latest_event(const Cohort& cohort, PairOptions options,
                                             Workers& workers) {
  const CohortPairs pairs(cohort, options, workers);
  const Timeline& sample = cohort.timeline(workers);
  const std::vector<LastEvent> events = last_events(sample, pairs.rule.last, workers);
  std::optional<LatestEvent> latest;
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    if (events[s].position == sample.bounds[s + 1]) continue;
    const Key time = sample.times()[events[s].position];
    if (!latest || time > latest->time) latest = {time, events[s].at_risk, s};
  }
  return latest;
}

}  // namespace concordant
