// Sums over a square table of pairs that changes sign when it is transposed.
#pragma once

#include "base/workers.hpp"

namespace concordant {

struct TableMoments {
  double rows = 0;
  double squared_cells = 0;
  double squared_row_sums = 0;
  double cubed_row_sums = 0;

  // For the table of the signs of scores' differences: `tied` equal ones, above `below` of `all`.
  void add_level(double below, double tied, double all) {
    const double lower_less_higher = 2 * below + tied - all;
    rows += tied;
    squared_cells += tied * (all - tied);
    squared_row_sums += tied * lower_less_higher * lower_less_higher;
    cubed_row_sums += tied * lower_less_higher * lower_less_higher * lower_less_higher;
  }

  TableMoments& operator+=(const TableMoments& other) {
    rows += other.rows;
    squared_cells += other.squared_cells;
    squared_row_sums += other.squared_row_sums;
    cubed_row_sums += other.cubed_row_sums;
    return *this;
  }
};

// The table has the sign of each two scores' difference, and this is the part of those that take
// these places in the order of `all` scores. opens_level(i) tells whether the i-th of them is above
// the one before.
template <class OpensLevel>
TableMoments moments_of_scores(Range places, std::size_t all, const OpensLevel& opens_level) {
  TableMoments sums;
  for (std::size_t begin = 0, end = 0; begin < places.size(); begin = end) {
    for (++end; end < places.size() && !opens_level(end);) ++end;
    sums.add_level(static_cast<double>(places.begin + begin), static_cast<double>(end - begin),
                   static_cast<double>(all));
  }
  return sums;
}

}  // namespace concordant
