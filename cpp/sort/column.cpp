// These loops are not inline. The linker could otherwise keep the bindings' copy of them, which is
// compiled without vectors.
#include "sort/column.hpp"

namespace concordant {

void Column::load(std::size_t begin, std::size_t count, Key* keys) const {
  visit([=](const auto* values) {
    vectorised([=] {
      const auto* from = values + begin;
      const std::size_t size = count;  // Keys could alias the closure's own copy.
      // Callers go batch by batch, so the next one can arrive while they work on this.
      for (std::size_t i = 0; i < size; i += 64 / sizeof *from)
        prefetch_ahead(from + i, size * sizeof *from);
      for (std::size_t i = 0; i < size; ++i) keys[i] = to_key(from[i]);
    });
  });
}

void Column::gather(std::span<const Row> rows, Key* keys, bool reversed,
                    std::ptrdiff_t stride) const {
  const Key flip = reversed ? ~Key{0} : 0;
  visit([=](const auto* values) {
    const auto store = [=](std::size_t i, auto value) { keys[i] = to_key(value) ^ flip; };
    concordant::gather(values, rows, store, stride);
  });
}

}  // namespace concordant
