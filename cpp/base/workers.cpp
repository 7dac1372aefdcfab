#include "base/workers.hpp"

#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>

namespace concordant {
namespace {

constexpr std::size_t kMaxChunks = 128;
constexpr std::chrono::milliseconds kPollInterval{100};
constexpr std::chrono::microseconds kSpinTime{300};

// glibc allocates a thread's exception state on first use, and aborts if it cannot. So a thread
// takes it before any work, and only after seeing that there is room.
bool prepare_to_throw() {
  void* volatile room = std::malloc(1 << 16);
  if (!room) return false;
  std::free(room);
  [[maybe_unused]] volatile int live = std::uncaught_exceptions();
  return true;
}

// The steps of a call follow closely, and waking a sleeping thread takes longer than most gaps.
template <class Ready>
void spin_briefly(const Ready& ready) {
  const auto limit = std::chrono::steady_clock::now() + kSpinTime;
  while (!ready() && std::chrono::steady_clock::now() < limit) std::this_thread::yield();
}

}  // namespace

class Workers::Helpers {
 public:
  using Work = std::function<void(unsigned worker)>;

  // As many as the system can spare. While a thread prepares to throw, no other starts or works:
  // it could take the room just seen.
  explicit Helpers(unsigned threads) {
    std::fegetenv(&callers_rounding_);
    {
      const std::lock_guard lock(mutex_);
      prepare_to_throw();
      try {
        for (unsigned worker = 1; worker < threads; ++worker) {
          threads_.emplace_back([this, worker] { serve(worker); });
        }
      } catch (const std::exception&) {
        // The threads that started share the work.
      }
      busy_ = threads_.size();
    }
    wait_until_idle();
  }

  ~Helpers() {
    announce(nullptr, true);
    for (auto& thread : threads_) thread.join();
  }

  // Runs work(0) here, and work(1), work(2), ... on the helpers that arrive before it ends.
  void run(const Work& work) {
    announce(&work, false);
    work(0);
    {
      const std::lock_guard lock(mutex_);
      work_ = nullptr;
    }
    wait_until_idle();
  }

 private:
  void announce(const Work* work, bool stop) {
    {
      const std::lock_guard lock(mutex_);
      work_ = work;
      stop_ = stop;
      ++round_;
    }
    announced_.notify_all();
  }

  void wait_until_idle() {
    const auto is_idle = [this] { return busy_ == 0; };
    spin_briefly(is_idle);
    std::unique_lock lock(mutex_);
    idle_.wait(lock, is_idle);
  }

  void serve(unsigned worker) {
    // On Windows a thread does not inherit it, and would round otherwise than the caller.
    std::fesetenv(&callers_rounding_);
    std::unique_lock lock(mutex_);
    const bool prepared = prepare_to_throw();
    std::size_t seen = 0;
    const auto is_news = [&] { return round_ != seen; };
    while (true) {
      if (--busy_ == 0) idle_.notify_one();
      do {
        lock.unlock();
        spin_briefly(is_news);
        lock.lock();
        announced_.wait(lock, is_news);
        if (stop_) return;
        seen = round_;
      } while (!work_ || !prepared);
      const Work& work = *work_;
      ++busy_;
      lock.unlock();
      work(worker);
      lock.lock();
    }
  }

  std::fenv_t callers_rounding_;
  // Everything else changes under the mutex. The two atomics are also read while spinning.
  std::mutex mutex_;
  std::condition_variable announced_, idle_;
  std::atomic<std::size_t> round_{0}, busy_{0};
  const Work* work_ = nullptr;
  bool stop_ = false;
  std::vector<std::thread> threads_;
};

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

Workers::~Workers() = default;

void Workers::poll() {
  if (!check_interrupt_ || std::chrono::steady_clock::now() < next_check_) return;
  check_interrupt_();
  next_check_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Workers::for_each(std::size_t tasks, unsigned most_threads, const Task& run) {
  const auto threads = static_cast<unsigned>(std::min<std::size_t>({tasks, count_, most_threads}));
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
  if (!helpers_) helpers_ = std::make_unique<Helpers>(count_);
  const auto start = std::chrono::steady_clock::now();
  helpers_->run([&](unsigned worker) {
    if (worker >= threads) return;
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
  ticks_in_shared_loops += (std::chrono::steady_clock::now() - start).count();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace concordant
