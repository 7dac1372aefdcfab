// A 32-byte vector, for short loops that compilers leave scalar. Without GNU vector types it has
// one lane, and the same code runs as plain loops.
#pragma once

#include <cstddef>

namespace concordant {

template <class T>
struct Simd {
#if defined(__GNUC__) && !defined(CONCORDANT_ONE_LANE)
  typedef T Vector __attribute__((vector_size(32)));
#else
  using Vector = T;
#endif
  static constexpr std::size_t kLanes = sizeof(Vector) / (sizeof(T));
};

}  // namespace concordant
