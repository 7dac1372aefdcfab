// The one thread helper. Threads start and join within a call, so a fork finds none running.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace concordant {

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t size() const { return end - begin; }
};

inline constexpr std::size_t kLongestTask = 1 << 22;  // In rows. Ctrl-C waits for a task.

// Cuts rows into tasks by their number alone, so that sums never depend on the thread count.
inline constexpr std::size_t kMinChunk = 1 << 13;
std::vector<Range> split_rows(Range rows);
inline std::vector<Range> split_rows(std::size_t rows) { return split_rows(Range{0, rows}); }

// As split_rows, but each cut moves on to the next row at which `may_begin` holds.
template <class MayBegin>
std::vector<Range> split_rows_at(Range rows, const MayBegin& may_begin) {
  std::vector<Range> chunks;
  std::size_t begin = rows.begin;
  for (const Range chunk : split_rows(rows)) {
    if (chunk.end <= begin) continue;
    std::size_t end = chunk.end;
    while (end < rows.end && !may_begin(end)) ++end;
    chunks.push_back({begin, end});
    begin = end;
  }
  return chunks;
}

// Visits a range in pieces small enough for arrays on the stack.
inline constexpr std::size_t kBatch = 256;
template <class Visit>
void for_each_batch(Range range, const Visit& visit) {
  for (std::size_t begin = range.begin; begin < range.end; begin += kBatch) {
    visit(begin, std::min(kBatch, range.end - begin));
  }
}

// The time that all calls have spent in loops shared among threads. Benchmarks read it.
inline std::atomic<std::chrono::steady_clock::rep> ticks_in_shared_loops{0};

class Workers {
 public:
  using Task = std::function<void(std::size_t task, unsigned worker)>;

  // `check_interrupt` runs on the calling thread now and then, and throws to stop the work.
  explicit Workers(unsigned count = 1, std::function<void()> check_interrupt = {});

  ~Workers();

  unsigned count() const { return count_; }

  // Runs every task once, the caller taking part. The first exception stops the rest.
  void for_each(std::size_t tasks, const Task& run) { for_each(tasks, count_, run); }
  void for_each(std::size_t tasks, unsigned most_threads, const Task& run);

  // For long loops on the calling thread.
  void poll();

 private:
  class Helpers;

  unsigned count_;
  std::unique_ptr<Helpers> helpers_;  // Started on first use, and kept until the call ends.
  std::function<void()> check_interrupt_;
  std::chrono::steady_clock::time_point next_check_;
};

template <class Visit>
void for_each_chunk(Range rows, Workers& workers, const Visit& visit) {
  if (rows.size() < 2 * kMinChunk) return visit(rows);
  const std::vector<Range> chunks = split_rows(rows);
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) { visit(chunks[chunk]); });
}
template <class Visit>
void for_each_chunk(std::size_t rows, Workers& workers, const Visit& visit) {
  for_each_chunk(Range{0, rows}, workers, visit);
}

// Calls run(job, its workers, worker) for jobs that can each use several. With at least
// `per_thread` jobs for each thread they run side by side; otherwise one after another, with all
// the threads.
template <class Run>
void for_each_or_share(std::size_t jobs, std::size_t per_thread, Workers& workers, const Run& run) {
  if (workers.count() == 1 || jobs < per_thread * workers.count()) {
    for (std::size_t job = 0; job < jobs; ++job) {
      run(job, workers, 0u);
      workers.poll();
    }
    return;
  }
  workers.for_each(jobs, [&](std::size_t job, unsigned worker) {
    Workers alone;
    run(job, alone, worker);
  });
}

// Adds up part(task) in the order of the tasks, whichever threads ran them.
template <class Total, class Part>
Total sum_over_tasks(std::size_t tasks, Workers& workers, const Part& part) {
  std::vector<Total> parts(tasks);
  workers.for_each(tasks,
                   [&](std::size_t task, unsigned worker) { parts[task] = part(task, worker); });
  Total total{};
  for (const Total& each : parts) total += each;
  return total;
}

template <class Total, class Part>
Total sum_over_chunks(Range rows, Workers& workers, const Part& part) {
  if (rows.size() < 2 * kMinChunk) return part(rows);
  const std::vector<Range> chunks = split_rows(rows);
  return sum_over_tasks<Total>(chunks.size(), workers,
                               [&](std::size_t chunk, unsigned) { return part(chunks[chunk]); });
}

// add(some rows, table) adds those rows to a table of `size` sums. No thread count changes the
// order.
template <class Sums, class Add>
std::vector<Sums> sum_into_table(std::size_t rows, std::size_t size, Workers& workers,
                                 const Add& add) {
  constexpr std::size_t kMostParts = 16;
  const std::size_t fewest = rows < 4 * kMinChunk ? 1 : 2;
  const std::size_t fitting = rows / std::max(16 * size, 4 * kMinChunk);
  const std::size_t parts = std::bit_floor(std::clamp(fitting, fewest, kMostParts));
  std::vector<std::vector<Sums>> tables(parts);
  workers.for_each(parts, [&](std::size_t part, unsigned) {
    tables[part].resize(size);
    add(Range{part * rows / parts, (part + 1) * rows / parts}, tables[part].data());
  });
  for_each_chunk(parts > 1 ? size : 0, workers, [&](Range chunk) {
    for (std::size_t part = 1; part < parts; ++part) {
      for (std::size_t at = chunk.begin; at < chunk.end; ++at) tables[0][at] += tables[part][at];
    }
  });
  return std::move(tables[0]);
}

// One value for each worker, on cache lines of its own.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Workers& workers) : slots_(workers.count()) {}
  T& operator[](unsigned worker) { return slots_[worker].value; }

 private:
  struct Slot {
    T value;
    char gap[128];
  };
  std::vector<Slot> slots_;
};

}  // namespace concordant
