// One pass that tells whether columns can be used just as they are.
#pragma once

#include "base/buffer.hpp"
#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

bool has_nan(const Column& column, Workers& workers);

// Whether a float32 column holds infinity, as it does once exp() has overflowed.
bool may_have_overflowed(const Column& column, Workers& workers);

// False if the times are surely not negative just where they are censored, as XGBoost's labels are.
bool may_be_signed(const Column& time, std::span<const Flag> event);

// Writes the codes as flags, and returns false if one is neither 0 nor 1.
bool copy_as_flags(const Column& codes, Flag* flags, Workers& workers);

// The flags of the rows whose time is at most `limit`.
Buffer<Flag> flags_up_to(const Column& time, std::span<const Flag> flags, Key limit,
                         Workers& workers);

std::size_t count_flags(std::span<const Flag> flags, Workers& workers);

}  // namespace concordant
