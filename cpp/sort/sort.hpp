// Stable sorts of whole columns.
#pragma once

#include <span>

#include "base/workers.hpp"
#include "sort/column.hpp"
#include "sort/marks.hpp"

namespace concordant {

// Lists the rows by ascending key, events first among equals. `event` may be empty.
void sort_rows(const Column& keys, std::span<const Flag> event, Row* order, Mark* marks,
               Workers& workers);

// As sort_rows, but carrying a second column along, which saves a cache miss for every row.
void sort_carrying(const Column& keys, std::span<const Flag> event, const Column& cargo,
                   Key* sorted_cargo, Mark* marks, Workers& workers);

}  // namespace concordant
