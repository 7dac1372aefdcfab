// What each independent unit adds to sums over ranked rows. A unit is a cluster, or with entry a
// row.
//
// Weights for censoring are held fixed, which errs a little on the safe side. With entry it would
// not, so their effect is added. For each unit of a row's weight, that effect depends only on where
// the row's two ends lie in the life table.
#pragma once

#include "horizon/cases_and_controls.hpp"
#include "sample/censoring_effect.hpp"

namespace concordant {

// A number for each of several sums, which are found side by side.
template <std::size_t kCount>
struct Lanes : std::array<double, kCount> {
  CONCORDANT_INLINE Lanes& operator+=(const Lanes& other) {
    for (std::size_t k = 0; k < kCount; ++k) (*this)[k] += other[k];
    return *this;
  }
  CONCORDANT_INLINE Lanes operator*(double factor) const {
    Lanes product;
    for (std::size_t k = 0; k < kCount; ++k) product[k] = (*this)[k] * factor;
    return product;
  }
  CONCORDANT_INLINE Lanes operator-(const Lanes& other) const {
    Lanes difference;
    for (std::size_t k = 0; k < kCount; ++k) difference[k] = (*this)[k] - other[k];
    return difference;
  }
};

class UnitSums {
 public:
  // `positions` and `roles` are by rank. With entry, `survivors` has each stratum's first position
  // among those that stand for the rows free of events.
  UnitSums(const Timeline& sample, std::span<const Row> positions, const CaseControlWeight* roles,
           std::span<const std::size_t> survivors, Workers& workers);

  // How many calls of `sum` may run at once, so that their tables do not outweigh the rows.
  unsigned most_at_once() const {
    return static_cast<unsigned>(2 * sample_.size() / std::max<std::size_t>(marks_.size(), 1));
  }

  // part_of(rank, role) gives the Lanes that a row among `ranks` adds. The others add nothing.
  // add(sums, unit, its Lanes, its concentration) then takes each unit.
  template <class Sums, class PartOf, class Add>
  Sums sum(Range ranks, const PartOf& part_of, const Add& add, Workers& workers) const {
    using Parts = decltype(part_of(0, CaseControlWeight{}));
    const std::vector<Parts> effects = effects_by_cell<Parts>(ranks, part_of);
    return sum_over_tasks<Sums>(chunks_.size(), workers, [&](std::size_t chunk, unsigned) {
      Sums found{};
      vectorised([&, ranks, part_of, add, effect = effects.empty() ? nullptr : effects.data()] {
        Sums sums{};
        Parts parts{};
        for (auto [i, end] = chunks_[chunk]; i < end; ++i) {
          const Member& member = members_[i];
          if (member.rank - ranks.begin < ranks.size()) parts += part_of(member.rank, member.role);
          if (effect) parts += effect[member.cell] * (weights_.data() ? weights_[i] : 1);
          if (i + 1 < end && !(opens_[i + 1] & kNewValue)) continue;
          const double each = concentrations_.data() ? concentrations_[i] : 1;
          add(sums, member.unit, std::exchange(parts, {}), each);
        }
        found = sums;
      });
      return found;
    });
  }

 private:
  // A position. One that has no part in any sum has no rank.
  struct Member {
    Row unit, cell, rank;
    CaseControlWeight role;
  };
  static constexpr Row kNoRank = ~Row{0};

  // Returns each position's cell. A cell has the neighbours that agree in time and mark.
  Buffer<Row> tabulate(std::span<const std::size_t> survivors);

  // Empty without entry.
  template <class Parts, class PartOf>
  std::vector<Parts> effects_by_cell(Range ranks, const PartOf& part_of) const {
    if (marks_.empty()) return {};
    const Timeline table{.marks = marks_.data(),
                         .bounds = bounds_,
                         .weights = cell_weights_.data(),
                         .rows = exit_cells_,
                         .pooled = pooled_.data()};
    std::vector<Parts> cells(marks_.size());
    vectorised([&] {
      for (auto [rank, end] = ranks; rank < end; ++rank)
        cells[cell_of_rank_[rank]] += part_of(rank, roles_[rank]);
      const auto replace = [&](std::size_t cell, const Parts& effect) { cells[cell] = effect; };
      for (std::size_t s = 0; s < table.strata(); ++s)
        for_each_censoring_effect<true>(table, table.stratum(s), survivors_[s], cells.data(),
                                        replace);
    });
    return cells;
  }

  Timeline sample_;
  const CaseControlWeight* roles_;

  // The positions unit by unit, in chunks of whole units.
  Buffer<Member> members_;
  Buffer<Mark> opens_;
  Buffer<double> weights_, concentrations_;  // Empty if all are 1.
  std::vector<Range> chunks_;

  // With entry, the life table.
  std::vector<Mark> marks_;
  std::vector<Row> bounds_, survivors_;
  std::vector<PooledRows> pooled_;
  std::vector<double> cell_weights_;
  std::size_t exit_cells_ = 0;
  Buffer<Row> cell_of_rank_;
};

}  // namespace concordant
