#include "sort/sort.hpp"

#include <algorithm>
#include <numeric>

#include "sort/sort_records.hpp"

namespace concordant {

void sort_rows(const Column& keys, std::span<const Flag> event, Row* order, Mark* marks,
               Workers& workers) {
  const auto load = [&](std::size_t begin, std::size_t size, Row* rows, Flag* events) {
    std::iota(rows, rows + size, static_cast<Row>(begin));
    if (!event.empty()) std::copy_n(event.data() + begin, size, events);
  };
  const auto store = [=](std::size_t position, Key, Row row, Mark mark) {
    order[position] = row;
    marks[position] = mark;
  };
  sort_records<Row>(keys, load, store, workers);
}

void sort_carrying(const Column& keys, std::span<const Flag> event, const Column& cargo,
                   Key* sorted_cargo, Mark* marks, Workers& workers) {
  const auto load = [&](std::size_t begin, std::size_t size, Key* carried, Flag* events) {
    cargo.load(begin, size, carried);
    std::copy_n(event.data() + begin, size, events);
  };
  const auto store = [=](std::size_t position, Key, Key carried, Mark mark) {
    sorted_cargo[position] = carried;
    marks[position] = mark;
  };
  sort_records<Key>(keys, load, store, workers);
}

}  // namespace concordant
