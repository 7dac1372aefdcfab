// For statistics whose strata do not add up to the whole: each stratum as a sample of its own.
#pragma once

#include "inference/estimate.hpp"
#include "sample/sample.hpp"
#include "timeline/undefined.hpp"

namespace concordant {

// Calls visit(stratum, its sample, its workers) for those that count and have rows. A statistic
// that has no definition in one of them is cut short there, and goes on in the others.
template <class Visit>
void for_each_alone(const Sample& whole, Workers& workers, const Visit& visit) {
  for_each_stratum(whole.sorted(workers), workers,
                   [&](std::size_t s, Range positions, Workers& task_workers) {
                     if (positions.size() == 0 || whole.is_left_out(s)) return;
                     try {
                       visit(s, Sample(whole, s, task_workers), task_workers);
                     } catch (const Undefined&) {
                     }
                   });
}

// Where a stratum that is a sample of its own writes its part of `out`.
template <class Record>
EstimateOutput<Record> part_of(const EstimateOutput<Record>& out, std::size_t stratum) {
  return {out.strata + stratum * out.count, out.count, out.with_errors};
}

// For the strata that are passed over.
template <class Record>
void blank_strata(const EstimateOutput<Record>& out, const Sample& whole) {
  if (out.strata) std::fill_n(out.strata, whole.strata() * out.count, Record{});
}

// A column of the whole sample, by the rows of a stratum.
template <class T>
std::vector<T> rows_of_stratum(const Sample& alone, const T* by_row) {
  std::vector<T> values(alone.rows());
  gather(by_row, alone.rows_in_whole(), [&](std::size_t row, T value) { values[row] = value; });
  return values;
}

}  // namespace concordant
