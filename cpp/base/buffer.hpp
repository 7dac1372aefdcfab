// Large working arrays that skip initialisation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace concordant {

// Scattering to a thousand places in 4 KiB pages misses the TLB on every write.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kPage = 4096;
  if (bytes < (std::size_t{1} << 21)) return;
  const auto first = (reinterpret_cast<std::uintptr_t>(data) + kPage - 1) & ~(kPage - 1);
  madvise(reinterpret_cast<void*>(first), bytes - kPage, MADV_HUGEPAGE);
#endif
}

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(new T[size]), size_(size) {
    prefer_huge_pages(data_.get(), size * sizeof(T));
  }

  // Room for `size` elements; earlier contents may be lost.
  T* at_least(std::size_t size) {
    if (size > size_) *this = Buffer(size + size / 4);
    return data();
  }

  T* data() const { return data_.get(); }
  T& operator[](std::size_t index) const { return data_[index]; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  std::unique_ptr<T[]> data_;
  std::size_t size_ = 0;
};

}  // namespace concordant
