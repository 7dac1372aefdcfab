// A sample in which all rows of a cell share one position. Curves, the model of censoring and the
// weights of pairs follow from it by the code that serves for any sorted sample.
#pragma once

#include "sample/time_codes.hpp"

namespace concordant {

// Sums by cell of some `width` numbers for each row, in an order that no thread count changes.
// add(rows, table) adds those rows' numbers to a table of cells by `width`.
template <class Sums, class Add>
std::vector<Sums> sum_by_cell(const TimeCodes& codes, std::size_t width, Workers& workers,
                              const Add& add) {
  constexpr std::size_t kMostParts = 16;
  const std::size_t rows = codes.rows(), size = codes.cells() * width;
  const std::size_t fitting = rows / std::max(8 * codes.cells(), 4 * kMinChunk);
  const std::size_t parts = std::bit_floor(std::clamp<std::size_t>(fitting, 1, kMostParts));
  std::vector<std::vector<Sums>> tables(parts);
  workers.for_each(parts, [&](std::size_t part, unsigned) {
    tables[part].resize(size);
    add(Range{part * rows / parts, (part + 1) * rows / parts}, tables[part].data());
  });
  for_each_chunk(parts > 1 ? size : 0, workers, [&](Range chunk) {
    for (std::size_t part = 1; part < parts; ++part) {
      for (std::size_t at = chunk.begin; at < chunk.end; ++at) tables[0][at] += tables[part][at];
    }
  });
  return std::move(tables[0]);
}

class LifeTable {
 public:
  // `weights` are by row, and empty if all are 1. The codes must outlive the table.
  LifeTable(const TimeCodes& codes, Buffer<double> weights, Workers& workers);
  LifeTable(const LifeTable&) = delete;

  const SortedSample& view() const { return view_; }

 private:
  Buffer<double> row_weights_;
  std::vector<Row> cells_, bounds_;
  std::vector<Mark> marks_;
  std::vector<std::uint64_t> times_;
  std::vector<double> weights_;
  std::vector<PooledRows> pooled_;
  TableRows rows_;
  SortedSample view_;
};

}  // namespace concordant
