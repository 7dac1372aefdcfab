#include "base/workers.hpp"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>

namespace concordant {
namespace {

constexpr std::size_t kMaxChunks = 128;
constexpr std::chrono::milliseconds kPollInterval{100};

// glibc allocates a thread's exception state on first use, and aborts if it cannot. So a thread
// takes it before any work, and only after seeing that there is room.
bool prepare_to_throw() {
  void* volatile room = std::malloc(1 << 16);
  if (!room) return false;
  std::free(room);
  [[maybe_unused]] volatile int live = std::uncaught_exceptions();
  return true;
}

// Runs work(0) here and work(1), work(2), ... on as many threads as the system can spare.
// While a thread prepares, no other starts or works: it could take the room just seen.
void run_on_threads(unsigned threads, const std::function<void(unsigned)>& work) {
  std::mutex one_at_a_time;
  std::atomic<std::size_t> preparing{0};
  const auto work_when_ready = [&](unsigned worker) {
    bool prepared = false;
    {
      const std::lock_guard lock(one_at_a_time);
      prepared = prepare_to_throw();
    }
    --preparing;
    while (preparing > 0) std::this_thread::yield();
    if (prepared || worker == 0) work(worker);
  };

  std::vector<std::thread> helpers;
  {
    const std::lock_guard lock(one_at_a_time);
    try {
      for (unsigned worker = 1; worker < threads; ++worker)
        helpers.emplace_back(work_when_ready, worker);
    } catch (const std::exception&) {
      // Those that started share the work.
    }
    preparing = helpers.size() + 1;
  }
  work_when_ready(0);
  for (auto& helper : helpers) helper.join();
}

}  // namespace

std::vector<Range> split_rows(Range rows) {
  const std::size_t count = std::clamp<std::size_t>(rows.size() / kMinChunk, 1, kMaxChunks);
  const std::size_t step = (rows.size() + count - 1) / count;
  std::vector<Range> chunks(count);
  for (std::size_t c = 0; c < count; ++c) {
    chunks[c] = {rows.begin + c * step, std::min(rows.end, rows.begin + (c + 1) * step)};
  }
  return chunks;
}

Workers::Workers(unsigned count, std::function<void()> check_interrupt)
    : count_(std::max(count, 1u)), check_interrupt_(std::move(check_interrupt)) {
  if (check_interrupt_) next_check_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Workers::poll() {
  if (!check_interrupt_ || std::chrono::steady_clock::now() < next_check_) return;
  check_interrupt_();
  next_check_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Workers::for_each(std::size_t tasks, const Task& run) {
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(tasks, count_));
  if (threads <= 1) {
    for (std::size_t task = 0; task < tasks; ++task) {
      run(task, 0);
      poll();
    }
    return;
  }

  // Each thread walks its own stretch of tasks, then helps with the others'. Neighbouring tasks
  // write to neighbouring memory, so running them at once would make the cores fight over it.
  const auto first_task = [&](std::size_t stretch) { return stretch * tasks / threads; };
  PerWorker<std::atomic<std::size_t>> taken(*this);
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  run_on_threads(threads, [&](unsigned worker) {
    try {
      for (unsigned turn = 0; turn < threads; ++turn) {
        const unsigned stretch = (worker + turn) % threads;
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
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace concordant
