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

LifeTable::LifeTable(const TimeCodes& codes, Buffer<double> weights, bool are_counts,
                     Workers& workers)
    : row_weights_(std::move(weights)) {
  std::vector<PooledRows> weighed;
  if (row_weights_.data()) weighed = weigh_cells(codes, row_weights_.data(), are_counts, workers);
  rows_ = {nullptr, &codes, row_weights_.data(), !weighed.empty(), are_counts};
  arrange(weighed.empty() ? nullptr : weighed.data());
}

LifeTable::LifeTable(const TimeCodes& codes, const PooledRows* by_cell, bool has_weights)
    : rows_{nullptr, &codes, nullptr, has_weights, false} {
  arrange(by_cell);
}

void LifeTable::arrange(const PooledRows* by_cell) {
  const TimeCodes& codes = *rows_.codes;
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
  rows_.by_position = pooled_.data();
  view_ = {.order = cells_,
           .marks = marks_.data(),
           .bounds = bounds_,
           .weights = weights_.data(),
           .rows = exits,
           .time = times_.data(),
           .time_kind = codes.kind,
           .table = &rows_};
}

}  // namespace concordant
