// A value that is made on first use, by whichever thread comes first.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace concordant {

template <class T>
class Lazy {
 public:
  // If `make` throws, the next use tries again.
  template <class Make>
  const T& get(const Make& make) const {
    if (!is_made()) {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.emplace(make());
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }
  bool is_made() const { return is_made_.load(std::memory_order_acquire); }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_made_{false};
  mutable std::optional<T> value_;
};

}  // namespace concordant
