#include "sample/life_table.hpp"

namespace concordant {
namespace {

std::vector<PooledRows> weigh_cells(const TimeCodes& codes, const double* weights, bool are_counts,
                                    Workers& workers) {
  return sum_into_table<PooledRows>(
      codes.rows(), codes.cells(), workers, [&](Range rows, PooledRows* table) {
        vectorised([&, rows, table, weights, are_counts] {
          for (const Row* cells : {codes.exits.data(), codes.entries.data()}) {
            for (std::size_t row = rows.begin; cells && row < rows.end; ++row) {
              const double weight = weights[row];
              table[cells[row]] += are_counts ? PooledRows{weight, weight, weight, weight}
                                              : PooledRows::of_row(weight);
            }
          }
        });
      });
}

}  // namespace

LifeTable::LifeTable(CohortOptions options, std::shared_ptr<const TimeCodes> codes,
                     Buffer<double> weights, Workers& workers)
    : Cohort(std::move(options)), codes_(std::move(codes)), row_weights_(std::move(weights)) {
  const double* by_row = row_weights_.data();
  arrange(by_row ? weigh_cells(*codes_, by_row, has_counts(), workers).data() : nullptr);
}

LifeTable::LifeTable(CohortOptions options, TimeCodes codes, const PooledRows* by_cell)
    : Cohort(std::move(options)) {
  // The counts only tell which cells have rows. A stratum's last is for events after the last cut.
  const std::size_t in_stratum = codes.cells() / strata();
  for (std::size_t cell = 0; cell < codes.cells(); ++cell)
    codes.counts[cell] = by_cell[cell].rows > 0 && (cell + 1) % in_stratum > 0;
  codes_ = std::make_shared<TimeCodes>(std::move(codes));
  arrange(by_cell);
}

void LifeTable::arrange(const PooledRows* by_cell) {
  const TimeCodes& codes = *codes_;
  const std::size_t size = codes.cells() - std::count(codes.counts.begin(), codes.counts.end(), 0);
  cells_.resize(size);
  marks_.resize(size);
  times_.resize(size);
  weights_.resize(size);
  pooled_.resize(size);

  std::size_t p = 0, exits = 0;
  const std::size_t cells_per_stratum = codes.stride << codes.kind_bits;
  for (std::size_t first = 0; first < codes.cells(); first += cells_per_stratum) {
    bounds_.push_back(static_cast<Row>(p));
    for (std::size_t cell = first; cell < first + cells_per_stratum; ++cell) {
      const double count = codes.counts[cell];
      if (count == 0) continue;
      cells_[p] = static_cast<Row>(cell);
      times_[p] = number_bits(codes.time_of(cell), codes.kind);
      const bool is_new = p == bounds_.back() || times_[p] != times_[p - 1];
      marks_[p] = static_cast<Mark>(codes.mark_of(cell) | (is_new ? kNewValue : 0));
      pooled_[p] = by_cell ? by_cell[cell] : PooledRows{count, count, count, count};
      weights_[p] = pooled_[p].weight;
      exits += !is_entry(marks_[p++]);
    }
  }
  bounds_.push_back(static_cast<Row>(p));
  const Timeline positions{.marks = marks_.data(),
                           .bounds = bounds_,
                           .weights = weights_.data(),
                           .rows = exits,
                           .time = times_.data(),
                           .time_kind = codes.kind,
                           .pooled = pooled_.data(),
                           .pools_weights = has_sampling_weights(),
                           .pools_counts = has_counts()};
  view_ = {positions, cells_, &codes, row_weights_.data()};
}

}  // namespace concordant
