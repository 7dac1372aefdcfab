#include "calibration/unit_sums.hpp"

#include "sort/sort.hpp"

namespace concordant {

UnitSums::UnitSums(const Timeline& sample, std::span<const Row> positions,
                   const CaseControlWeight* roles, std::span<const std::size_t> survivors,
                   Workers& workers)
    : sample_(sample), roles_(roles), opens_(sample.size()) {
  const Buffer<Row> cells = sample.has_entry() ? tabulate(survivors) : Buffer<Row>();
  const auto unranked = [&](std::size_t p) {
    return Member{sample.units[p], cells.data() ? cells[p] : 0, kNoRank, {0, 0}};
  };
  const Buffer<Member> members = by_slot(nullptr, sample.size(), unranked, workers);
  cell_of_rank_ = Buffer<Row>(positions.size());
  for_each_chunk(positions.size(), workers, [&](Range chunk) {
    for (auto [rank, end] = chunk; rank < end; ++rank) {
      prefetch(&members[positions[std::min(rank + kLookAhead, end - 1)]]);
      Member& member = members[positions[rank]];
      member.rank = static_cast<Row>(rank);
      member.role = roles[rank];
      cell_of_rank_[rank] = member.cell;
    }
  });

  const Buffer<Row> order(sample.size());
  const std::span units(reinterpret_cast<const std::int32_t*>(sample.units), sample.size());
  sort_rows(units, {}, order.data(), opens_.data(), workers);
  chunks_ = split_rows_at({0, sample.size()}, [&](std::size_t i) { return opens_[i] & kNewValue; });
  const auto by_unit = [&](const auto& value_at) {
    return by_slot(
        nullptr, sample.size(), [&](std::size_t i) { return value_at(order[i]); }, workers);
  };
  members_ = by_unit([&](Row p) { return members[p]; });
  if (sample.has_entry() && sample.weights)
    weights_ = by_unit([&](Row p) { return sample.weights[p]; });
  if (sample.counts) concentrations_ = by_unit([&](Row p) { return sample.unit_concentration(p); });
}

Buffer<Row> UnitSums::tabulate(std::span<const std::size_t> survivors) {
  Buffer<Row> cells(sample_.size());
  for (std::size_t s = 0; s < sample_.strata(); ++s) {
    bounds_.push_back(static_cast<Row>(marks_.size()));
    const Range stratum = sample_.stratum(s);
    for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
      const Mark mark = sample_.marks[p];
      if (p == stratum.begin || mark != (marks_.back() & ~kNewValue)) {
        marks_.push_back(mark);
        pooled_.emplace_back();
        exit_cells_ += !is_entry(mark);
      }
      cells[p] = static_cast<Row>(marks_.size() - 1);
      pooled_.back().weight += sample_.weight(p);
      pooled_.back().rows_with_weight += static_cast<double>(sample_.rows_with_weight(p));
    }
    survivors_.push_back(survivors[s] < stratum.end ? cells[survivors[s]]
                                                    : static_cast<Row>(marks_.size()));
  }
  bounds_.push_back(static_cast<Row>(marks_.size()));
  for (const PooledRows& cell : pooled_) cell_weights_.push_back(cell.weight);
  return cells;
}

}  // namespace concordant
