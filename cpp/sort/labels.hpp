// Numbers a column's distinct values 0, 1, 2, ... in ascending order.
#pragma once

#include <vector>

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

// Writes each row's number to `codes`, and returns for each number a row that has it.
std::vector<Row> number_labels(const Column& labels, Row* codes, Workers& workers);

}  // namespace concordant
