#include "sort/inspection.hpp"

#include <limits>

namespace concordant {
namespace {

// How many rows `holds(row)` is true of.
template <class Holds>
std::size_t count_rows(std::size_t rows, Workers& workers, const Holds& test) {
  return sum_over_chunks<std::size_t>({0, rows}, workers, [&](Range chunk) {
    Row found = 0;
    vectorised([&found, chunk, holds = test] {
      Row count = 0;
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) count += holds(i);
      found = count;
    });
    return std::size_t{found};
  });
}

}  // namespace

bool has_nan(const Column& column, Workers& workers) {
  return column.kind() == NumberKind::kFloat && column.visit([&](const auto* values) {
    const auto is_nan = [values](std::size_t i) { return !(values[i] == values[i]); };
    return count_rows(column.size(), workers, is_nan) > 0;
  });
}

bool may_have_overflowed(const Column& column, Workers& workers) {
  return column.visit([&]<class T>(const T* values) {
    const auto is_infinite = [values](std::size_t i) {
      return values[i] == std::numeric_limits<T>::infinity();
    };
    return std::is_same_v<T, float> && count_rows(column.size(), workers, is_infinite) > 0;
  });
}

bool may_be_signed(const Column& time, std::span<const Flag> event) {
  return time.visit([&](const auto* values) {
    bool any_censored = false;
    for (std::size_t row = 0; row < event.size(); ++row) {
      if (event[row]) continue;
      if (values[row] > 0) return false;
      any_censored = true;
    }
    return any_censored;
  });
}

bool copy_as_flags(const Column& codes, Flag* flags, Workers& workers) {
  return codes.visit([&](const auto* values) {
    const auto is_other = [=](std::size_t i) {
      const auto code = values[i];
      flags[i] = code == 1;
      return (code != 0) & (code != 1);
    };
    return count_rows(codes.size(), workers, is_other) == 0;
  });
}

Buffer<Flag> flags_up_to(const Column& time, std::span<const Flag> flags, Key limit,
                         Workers& workers) {
  Buffer<Flag> found(flags.size());
  time.visit([&](const auto* values) {
    count_rows(flags.size(), workers, [=, given = flags.data(), to = found.data()](std::size_t i) {
      return to[i] = (given[i] != 0) & (to_key(values[i]) <= limit);
    });
  });
  return found;
}

std::size_t count_flags(std::span<const Flag> flags, Workers& workers) {
  return count_rows(flags.size(), workers,
                    [first = flags.data()](std::size_t i) { return first[i] != 0; });
}

}  // namespace concordant
