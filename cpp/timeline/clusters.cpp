#include "timeline/clusters.hpp"

#include <utility>

#include <algorithm>

namespace concordant {
namespace {

constexpr Row kNone = ~Row{0};
constexpr Row kSeveral = kNone - 1;

bool lies_in_one_cluster(const SortedSample& sample, Range stratum) {
  Row only = kNone;
  for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
    if (sample.weight(p) == 0) continue;
    if (only != kNone && only != sample.units[p]) return false;
    only = sample.units[p];
  }
  return only != kNone;
}

void flag_groups_in_one_cluster(const SortedSample& sample, Range stratum, const Row* groups,
                                std::vector<Row>& cluster_of_group, Flag* in_one_cluster) {
  const auto [begin, end] = stratum;
  for (std::size_t p = begin; p < end; ++p) cluster_of_group[groups[p]] = kNone;
  for (std::size_t p = begin; p < end; ++p) {
    if (sample.weight(p) == 0) continue;
    Row& cluster = cluster_of_group[groups[p]];
    cluster = cluster == kNone || cluster == sample.units[p] ? sample.units[p] : kSeveral;
  }
  for (std::size_t p = begin; p < end; ++p)
    in_one_cluster[p] = cluster_of_group[groups[p]] < kSeveral;
}

}  // namespace

Buffer<Flag> find_in_one_cluster(const SortedSample& sample, const Row* groups,
                                 std::size_t group_count) {
  Buffer<Flag> flags(sample.size());
  Flag* const in_one_cluster = flags.data();
  std::vector<Row> cluster_of_group(group_count);
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Range stratum = sample.stratum(s);
    if (groups) {
      flag_groups_in_one_cluster(sample, stratum, groups, cluster_of_group, in_one_cluster);
    } else {
      std::fill_n(in_one_cluster + stratum.begin, stratum.size(),
                  lies_in_one_cluster(sample, stratum));
    }
  }
  if (std::find(in_one_cluster, in_one_cluster + sample.size(), 1) ==
      in_one_cluster + sample.size())
    return {};
  return flags;
}

NumberedInStrata number_within_strata(const SortedSample& sample, const Row* labels,
                                      std::size_t count) {
  NumberedInStrata found{Buffer<Row>(sample.size()), std::vector<Row>(sample.strata())};
  const bool are_distinct = labels == sample.order.data() && !sample.has_entry();
  std::vector<Row> after_last(are_distinct ? 0 : count);  // One past where each was last seen.
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const auto [begin, end] = sample.stratum(s);
    Row next = 0;
    for (std::size_t p = begin; p < end; ++p) {
      const Row seen =
          are_distinct ? 0 : std::exchange(after_last[labels[p]], static_cast<Row>(p + 1));
      found.by_position[p] = seen > begin ? found.by_position[seen - 1] : next++;
    }
    found.counts[s] = next;
  }
  return found;
}

}  // namespace concordant
