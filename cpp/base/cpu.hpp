// Chooses vector instructions at run time. Each hot loop is written once and compiled twice.
// Neither build fuses multiplications with additions, so both give the same bits.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#if defined(__GNUC__) && defined(__x86_64__)
#define CONCORDANT_AVX2 1
#endif

// Code must be inlined into `vectorised` to take its instruction set.
#ifdef __GNUC__
#define CONCORDANT_INLINE __attribute__((always_inline)) inline
#else
#define CONCORDANT_INLINE inline
#endif

#ifdef _MSC_VER
#define CONCORDANT_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define CONCORDANT_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

namespace concordant {

inline std::atomic<bool> portable_only{false};

inline bool uses_avx2() {
#ifdef CONCORDANT_AVX2
  return !portable_only.load(std::memory_order_relaxed) && __builtin_cpu_supports("avx2") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

#ifdef CONCORDANT_AVX2
template <class Body>
__attribute__((target("avx2,bmi2"), flatten)) void run_avx2(const Body& body) {
  body();
}
#endif

template <class Body>
void vectorised(const Body& body) {
#ifdef CONCORDANT_AVX2
  if (uses_avx2()) return run_avx2(body);
#endif
  body();
}

// How many rows ahead to fetch when rows are visited in a scattered order.
inline constexpr std::size_t kLookAhead = 32;

CONCORDANT_INLINE void prefetch([[maybe_unused]] const void* place) {
#ifdef __GNUC__
  __builtin_prefetch(place);
#endif
}

// Calls use(i, find(i)) for each i, but finds several before it uses any. A load may have to wait
// until the addresses of all earlier stores are known, which is slow if those depend on loads.
template <class Find, class Use>
CONCORDANT_INLINE void in_groups(std::size_t count, const Find find, const Use use) {
  constexpr std::size_t kTogether = 6;
  std::size_t i = 0;
  for (; i + kTogether <= count; i += kTogether) {
    decltype(find(i)) found[kTogether];
    for (std::size_t k = 0; k < kTogether; ++k) found[k] = find(i + k);
    for (std::size_t k = 0; k < kTogether; ++k) use(i + k, found[k]);
  }
  for (; i < count; ++i) use(i, find(i));
}

template <class Index, class Count>
CONCORDANT_INLINE void count_each(const Index* indices, std::size_t size, Count* counts) {
  in_groups(
      size, [=](std::size_t i) { return indices[i]; },
      [=](std::size_t, std::size_t index) { ++counts[index]; });
}

// Fetches what lies so many bytes after `place`, which may be past the end of its array.
CONCORDANT_INLINE void prefetch_ahead(const void* place, std::size_t bytes) {
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes));
}
CONCORDANT_INLINE void prefetch_next_line(const void* place) { prefetch_ahead(place, 64); }

}  // namespace concordant
