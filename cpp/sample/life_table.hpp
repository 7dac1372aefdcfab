// A sample in which all rows of a cell share one position. Curves, the model of censoring and the
// weights of pairs follow from it by the code that serves for any sorted sample.
#pragma once

#include "sample/time_codes.hpp"

namespace concordant {

class LifeTable {
 public:
  // `weights` are by row, and empty if all are 1. The codes must outlive the table.
  LifeTable(const TimeCodes& codes, Buffer<double> weights, bool are_counts, Workers& workers);
  // Of rows that are on other machines. The codes' counts only tell which cells have any.
  LifeTable(const TimeCodes& codes, const PooledRows* by_cell, bool has_weights);
  LifeTable(const LifeTable&) = delete;

  const SortedSample& view() const { return view_; }

 private:
  void arrange(const PooledRows* by_cell);  // Null if the codes' counts say it all.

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
