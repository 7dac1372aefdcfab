#include "base/workers.hpp"

#include <atomic>
#include <exception>
#include <thread>

namespace concordant {
namespace {

constexpr std::size_t kMinChunk = 1 << 15;
constexpr std::size_t kMaxChunks = 128;
constexpr std::chrono::milliseconds kPollInterval{100};

// glibc allocates a thread's exception state on first use and aborts if it cannot. Using it early
// lets a later std::bad_alloc be thrown.
void reserve_exception_state() { [[maybe_unused]] volatile int live = std::uncaught_exceptions(); }

}  // namespace

std::vector<Range> split_rows(std::size_t rows) {
  const std::size_t count = std::clamp<std::size_t>(rows / kMinChunk, 1, kMaxChunks);
  const std::size_t step = (rows + count - 1) / count;
  std::vector<Range> chunks(count);
  for (std::size_t c = 0; c < count; ++c) chunks[c] = {c * step, std::min(rows, (c + 1) * step)};
  return chunks;
}

Workers::Workers(unsigned count, std::function<void()> check_interrupt)
    : count_(std::max(count, 1u)), check_interrupt_(std::move(check_interrupt)) {
  reserve_exception_state();
  if (check_interrupt_) next_check_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Workers::poll() {
  if (!check_interrupt_ || std::chrono::steady_clock::now() < next_check_) return;
  check_interrupt_();
  next_check_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Workers::for_each(std::size_t tasks, const Task& run) {
  if (count_ == 1 || tasks <= 1) {
    for (std::size_t task = 0; task < tasks; ++task) {
      run(task, 0);
      poll();
    }
    return;
  }

  // Each thread walks its own stretch of tasks, then helps with the others'. Neighbouring tasks
  // write to neighbouring memory, so running them at once would make the cores fight over it.
  const std::size_t threads = std::min<std::size_t>(tasks, count_);
  const auto first_task = [&](std::size_t stretch) { return stretch * tasks / threads; };
  PerWorker<std::atomic<std::size_t>> taken(*this);
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&](unsigned worker) {
    reserve_exception_state();
    try {
      for (std::size_t turn = 0; turn < threads; ++turn) {
        const auto stretch = static_cast<unsigned>((worker + turn) % threads);
        while (!failed) {
          const std::size_t task = first_task(stretch) + taken[stretch]++;
          if (task >= first_task(stretch + 1)) break;
          run(task, worker);
          if (worker == 0) poll();
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  std::vector<std::thread> helpers;
  try {
    for (unsigned worker = 1; worker < threads; ++worker) {
      helpers.emplace_back(work, worker);
    }
  } catch (const std::exception&) {
    // The system has no thread to spare; those that started share the work.
  }
  work(0);
  for (auto& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace concordant
