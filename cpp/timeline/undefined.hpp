// Thrown where the data give a statistic no definition. Python puts it into words.
#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "timeline/sorted_sample.hpp"

namespace concordant {

struct Undefined : std::exception {
  enum class Cause {
    kEmptiedRiskSet,     // Events empty a risk set at `time`, and other rows enter later.
    kPastCurve,          // The supplied censoring curve gives the event at `time` no weight.
    kTinyChance,         // The model of censoring all but rules out being followed until `time`.
    kLostGroup,          // Censoring group number `stratum` ends at `time`, before the horizon.
    kConstantCovariate,  // This and the next two are a Cox model's, for its `columns`.
    kCollinearCovariate,
    kNoMaximum,
  };

  explicit Undefined(Cause why) : cause(why) {}
  Undefined(Cause why, Key when, NumberKind kind, std::size_t where)
      : cause(why), time(when), time_kind(kind), stratum(where) {}

  Cause cause;
  Key time = 0;
  NumberKind time_kind = NumberKind::kUnsigned;
  std::size_t stratum = 0;
  std::vector<std::size_t> columns;
};

inline Undefined undefined_at(Undefined::Cause cause, const Timeline& sample,
                              std::size_t position) {
  return {cause, sample.times()[position], sample.time_kind, sample.stratum_of(position)};
}

}  // namespace concordant
