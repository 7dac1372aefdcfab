#include "calibration/risk_groups.hpp"

#include "inference/estimate.hpp"

namespace concordant {

ObservedGroup observe_group(const RankedRisks& rows, Range some, Workers& workers) {
  const double weight = rows.ranking().weight(some), lowest = rows.risk(some.begin);
  const auto excess = sum_over_chunks<double>(some, workers, [&](Range chunk) {
    double sum = 0;
    for (auto [i, end] = chunk; i < end; ++i) sum += rows.weight(i) * (rows.risk(i) - lowest);
    return sum;
  });
  const RoleSizes sizes = rows.sizes(some, workers);
  const double observed = sizes.all() > 0 ? sizes.cases / sizes.all() : kNaN;

  const double of_case = sizes.controls * reciprocal(sizes.all()) * reciprocal(sizes.all());
  const double of_control = sizes.cases * reciprocal(sizes.all()) * reciprocal(sizes.all());
  const auto part_of = [&](std::size_t i) {
    const CaseControlWeight role = rows.role(i);
    return RowPart{rows.position(i),
                   rows.copies(i),
                   {role.as_case() * of_case - role.as_control() * of_control}};
  };
  const double variance = rows.covariance(some, 1, part_of, workers)[0][0];
  const double trials =
      variance > 0 ? observed * (1 - observed) / variance
                   : effective_count(sizes.all(), sizes.squared_cases + sizes.squared_controls);
  return {some,
          {lowest + excess * reciprocal(weight), weight / rows.ranking().total(), observed,
           std::sqrt(variance), trials}};
}

}  // namespace concordant
