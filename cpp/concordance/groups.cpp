#include "concordance/groups.hpp"

#include "pairs/finish.hpp"
#include "sample/strata.hpp"

namespace concordant {
namespace {

struct AllSums {
  AllSums(const Pairs& pairs, const RankedGroups& groups, const GroupEstimates& out,
          Workers& workers)
      : matrix(out.matrix.overall ? groups.count * groups.count : 0) {
    fill_group_sums(pairs.sample, pairs.rule, groups.ranks.data(),
                    {groups.of_position.data(), groups.count, groups.in_one_cluster.data()},
                    {pooled, out.pooled.by_row, out.matrix.overall ? matrix.data() : nullptr},
                    workers);
  }

  GroupSums pooled[2];
  std::vector<GroupSums> matrix;
};

GroupEstimate estimate_of(const GroupSums& sums, const Pairs& pairs, const PairFinisher& finish) {
  const auto [half_net, comparable] = sums.totals;
  return {finish({2 * half_net, comparable, sums.influence, sums.events}),
          std::ldexp(comparable, pairs.weight_exponent)};
}

// The effective number of partners between two groups. No row is both event and partner there, so
// the rows' squared shares of the pairs sum to 1 / events + 1 / partners.
double partners(const GroupSums& sums) {
  const double events = effective_count(sums.events.weight, sums.events.squared_weight);
  const double of_partners = sums.influence.squared_shares - 1 / std::max(events, 1.0);
  return of_partners > 0 ? 1 / of_partners : kInfinity;
}

Estimate gap_between(const Estimate& one, const Estimate& other, double variance) {
  const EffectiveSize size{
      .events = std::min(one.size.events, other.size.events),
      .clusters = std::min(one.size.clusters, other.size.clusters),
      .counted_twice = std::min(one.size.counted_twice, other.size.counted_twice)};
  return {one.estimate - other.estimate,
          std::isnan(one.std_error + other.std_error) ? kNaN : std::sqrt(variance), size};
}

}  // namespace

RankedGroups::RankedGroups(const SortedSample& sample, const Row* codes, std::size_t groups,
                           const Column& score, bool high_is_risk, Workers& workers)
    : count(groups), of_position(sample.size()), ranks(sample.size()) {
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    gather(codes, sample.order.subspan(chunk.begin, chunk.size()),
           [to = of_position.data() + chunk.begin](std::size_t i, Row code) { to[i] = code; });
  });
  find_ranks(sample, score, high_is_risk, ranks.data(), workers);
  if (sample.has_clusters) in_one_cluster = find_in_one_cluster(sample, of_position.data(), count);
}

RankedGroups::RankedGroups(const SortedSample& stratum, const RankedGroups& whole,
                           std::size_t begin)
    : count(whole.count), of_position(stratum.size()), ranks(stratum.size()) {
  std::copy_n(whole.of_position.data() + begin, stratum.size(), of_position.data());
  std::copy_n(whole.ranks.data() + begin, stratum.size(), ranks.data());
  if (stratum.has_clusters)
    in_one_cluster = find_in_one_cluster(stratum, of_position.data(), count);
}

void estimate_groups(const Sample& given, PairOptions options, const RankedGroups& groups,
                     const GroupEstimates& out, Workers& workers) {
  const Pairs pairs(given, options, workers);
  const AllSums across(pairs, groups, out, workers);
  // In a resample, a group that is one cluster weighs otherwise within itself than towards others.
  std::optional<AllSums> reweighted;
  if (groups.in_one_cluster.data() && given.is_resample()) {
    reweighted.emplace(Pairs(given, options, workers, groups.in_one_cluster.data()), groups, out,
                       workers);
  }
  const AllSums& inside = reweighted ? *reweighted : across;

  const SortedSample& sample = pairs.sample;
  const PairFinisher in_strata(sample, pairs.rule);
  const PairFinisher in_groups_of_strata(sample, pairs.rule, groups.count * sample.strata(),
                                         groups.in_one_cluster.data());
  out.pooled.overall[0] = estimate_of(inside.pooled[0], pairs, in_groups_of_strata);
  out.pooled.overall[1] = estimate_of(across.pooled[1], pairs, in_strata);
  for (std::size_t at = 0; at < across.matrix.size(); ++at) {
    const bool is_inside = at / groups.count == at % groups.count;
    const GroupSums& sums = (is_inside ? inside : across).matrix[at];
    EffectiveSize& size =
        (out.matrix.overall[at] = estimate_of(sums, pairs, in_strata)).common.size;
    if (!is_inside && !sample.has_clusters) size.events = std::min(size.events, partners(sums));
  }
  for (std::size_t at = 0; at < across.matrix.size(); ++at) {
    const std::size_t mirror = at % groups.count * groups.count + at / groups.count;
    out.gaps.overall[at] =
        gap_between(out.matrix.overall[at].common, out.matrix.overall[mirror].common,
                    across.matrix[at].of_difference);
  }

  if (!out.pooled.strata) return;
  blank_strata(out.pooled, given);
  blank_strata(out.matrix, given);
  blank_strata(out.gaps, given);
  for_each_alone(given, workers, [&](std::size_t s, const Sample& alone, Workers& task_workers) {
    const RankedGroups in_stratum(alone.sorted(task_workers), groups, sample.bounds[s]);
    GroupEstimates part{part_of(out.pooled, s), {nullptr}, {nullptr}};
    if (out.matrix.strata) {
      part.matrix = part_of(out.matrix, s);
      part.gaps = part_of(out.gaps, s);
    }
    estimate_groups(alone, options, in_stratum, part, task_workers);
  });
}

}  // namespace concordant
