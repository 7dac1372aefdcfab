#include "models/cpe.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/buffer.hpp"
#include "base/exp_log.hpp"
#include "base/vector.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

constexpr std::size_t kBlock = 128;

// Cohen, Rodriguez Villegas and Zagier's weights for 1 - u + u^2 - ..., after the leading 1. They
// are at most 1 in size, and the error on [0, 1] is below 4e-16.
constexpr auto kWeights = [] {
  constexpr double terms = kPowers + 1;
  double chebyshev = 3;  // T(3), of degree 1 and then of degree `terms`.
  double previous = 1;
  for (std::size_t degree = 1; degree <= kPowers; ++degree) {
    const double next = 6 * chebyshev - previous;
    previous = chebyshev;
    chebyshev = next;
  }
  std::array<double, kPowers> weights{};
  double coefficient = -1;
  double partial = chebyshev - 1;
  for (std::size_t index = 0; index < kPowers; ++index) {
    const auto k = static_cast<double>(index);
    coefficient *= (k + terms) * (k - terms) / ((k + 0.5) * (k + 1));
    partial = coefficient - partial;
    weights[index] = partial / chebyshev;
  }
  return weights;
}();

CONCORDANT_INLINE Run summarise_block(std::span<const double> values, const double* counts) {
  using Vector = Simd<double>::Vector;
  constexpr std::size_t kLanes = Simd<double>::kLanes;
  constexpr std::size_t kVectors = kPowers / kLanes;

  double decay[kBlock];
  decay[0] = 0;
  for (std::size_t i = 1; i < values.size(); ++i) decay[i] = values[i - 1] - values[i];
  exponentiate(decay, values.size());

  Run run{.first = values.front(), .last = values.back()};
  Vector to_last[kVectors] = {};
  Vector from_first[kVectors] = {};
  Vector pairs[kVectors] = {};
  Vector since_first[kVectors] = {};
  for (Vector& each : since_first) each += 1.0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    double lowest_powers[kLanes];
    double stride = 1;
    for (double& each : lowest_powers) each = stride *= decay[i];
    Vector power;
    std::memcpy(&power, lowest_powers, sizeof power);
    for (std::size_t v = 0; v < kVectors; ++v, power *= stride) {
      const Vector earlier = to_last[v] * power;
      pairs[v] += counts[i] * earlier;
      to_last[v] = earlier + counts[i];
      since_first[v] *= power;
      from_first[v] += counts[i] * since_first[v];
    }
    run.untied_pairs += counts[i] * run.rows;
    run.rows += counts[i];
  }

  double pair_sums[kPowers];
  std::memcpy(pair_sums, pairs, sizeof pair_sums);
  std::memcpy(run.to_last, to_last, sizeof to_last);
  std::memcpy(run.from_first, from_first, sizeof from_first);
  run.untied_sum = run.untied_pairs;
  for (std::size_t k = 0; k < kPowers; ++k) run.untied_sum += kWeights[k] * pair_sums[k];
  return run;
}

CONCORDANT_INLINE Run join_two(const Run& low, const Run& high) {
  const double gaps[] = {high.first - low.last, high.first - low.first, high.last - low.last};
  double decay[3 * kPowers];
  for (std::size_t k = 0; k < kPowers; ++k) {
    const double power = -static_cast<double>(k + 1);
    for (std::size_t g = 0; g < 3; ++g) decay[g * kPowers + k] = power * gaps[g];
  }
  exponentiate(decay, 3 * kPowers);

  Run run{.rows = low.rows + high.rows, .first = low.first, .last = high.last};
  double between = low.rows * high.rows;
  run.untied_pairs = low.untied_pairs + high.untied_pairs + between;
  for (std::size_t k = 0; k < kPowers; ++k) {
    between += kWeights[k] * low.to_last[k] * decay[k] * high.from_first[k];
    run.from_first[k] = low.from_first[k] + decay[kPowers + k] * high.from_first[k];
    run.to_last[k] = high.to_last[k] + decay[2 * kPowers + k] * low.to_last[k];
  }
  run.untied_sum = low.untied_sum + high.untied_sum + between;
  return run;
}

Run join(const Run& low, const Run& high) {
  Run run;
  vectorised([&] { run = join_two(low, high); });
  return run;
}

Run join_halves(std::span<const Run> runs) {
  if (runs.size() == 1) return runs[0];
  const std::size_t half = runs.size() / 2;
  return join(join_halves(runs.first(half)), join_halves(runs.subspan(half)));
}

struct Scratch {
  BucketSorter sorter;
  Buffer<double> values;
  Buffer<double> counts;
};

Run summarise_bucket(std::span<const Key> keys, KeyBounds bounds, Scratch& scratch) {
  if (keys.empty()) return {};
  if (bounds.least == bounds.most) {
    const double value = to_double(keys[0]);
    const auto count = static_cast<double>(keys.size());
    return summarise({&value, 1}, &count);
  }
  double* values = scratch.values.at_least(keys.size());
  double* counts = scratch.counts.at_least(keys.size());
  std::size_t distinct = 0;
  std::int64_t repeats = 0;
  Key previous = 0;  // No finite number has this key.
  for (const auto item : scratch.sorter.order(keys, bounds)) {
    const Key key = keys[item.index()];
    distinct += key != previous;
    repeats = repeats * (key == previous) + 1;
    values[distinct - 1] = to_double(key);
    counts[distinct - 1] = static_cast<double>(repeats);
    previous = key;
  }
  return summarise({values, distinct}, counts);
}

}  // namespace

Run summarise(std::span<const double> values, const double* counts) {
  if (values.size() > kBlock) {
    const std::size_t half = (values.size() + kBlock - 1) / kBlock / 2 * kBlock;
    return join(summarise(values.first(half), counts),
                summarise(values.subspan(half), counts + half));
  }
  Run run;
  if (!values.empty()) vectorised([&] { run = summarise_block(values, counts); });
  return run;
}

Run join(std::span<const Run> runs) {
  std::vector<Run> apart;
  for (const Run& run : runs) {
    if (run.rows == 0) continue;
    if (apart.empty() || apart.back().last != run.first) {
      apart.push_back(run);
    } else {
      const double rows = apart.back().rows + run.rows;
      apart.back() = summarise({&run.first, 1}, &rows);
    }
  }
  return apart.empty() ? Run{} : join_halves(apart);
}

Run summarise_scores(std::span<const double> scores, Workers& workers) {
  const std::vector<Range> chunks = split_rows(scores.size());
  const Partition partition(scores, chunks, workers);
  const Buffer<Key> keys(scores.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::vector<Row> slots = partition.first_slots(chunk);
    const auto [begin, end] = chunks[chunk];
    for (std::size_t i = begin; i < end; ++i) {
      append(keys.data(), slots[partition.bucket_of_row()[i]], to_key(scores[i]));
    }
  });

  std::vector<Run> runs(partition.buckets());
  PerWorker<Scratch> scratch(workers);
  workers.for_each(runs.size(), [&](std::size_t bucket, unsigned worker) {
    const Range slots = partition.slots(bucket);
    runs[bucket] = summarise_bucket(keys.span().subspan(slots.begin, slots.size()),
                                    partition.bounds(bucket), scratch[worker]);
  });
  return join(runs);
}

PairwiseSum sum_pairwise(std::span<const double> scores, const double* counts, Workers& workers) {
  // A row to a task keeps tasks short enough for Ctrl-C.
  return sum_over_tasks<PairwiseSum>(scores.size(), workers, [&](std::size_t i, unsigned) {
    PairwiseSum sum;
    for (std::size_t j = 0; j < i; ++j) {
      if (scores[i] == scores[j]) continue;
      const double pairs = counts ? counts[i] * counts[j] : 1;
      sum.untied += pairs / (1 + std::exp(-std::abs(scores[i] - scores[j])));
      sum.untied_pairs += pairs;
    }
    return sum;
  });
}

}  // namespace concordant
