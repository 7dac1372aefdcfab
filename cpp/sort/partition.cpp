#include "sort/partition.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sort/column.hpp"

namespace concordant {
namespace {

// Buckets that a key finds by arithmetic, in a third of the time that a search takes.
//
// The top twelve bits of a float's key are its sign and exponent. Within one exponent a smooth
// distribution is nearly flat, so cutting it into equal parts fills them about equally.

class EvenCuts {
 public:
  // At most `most` buckets; nothing if one of them would be crowded, as with ties or integers.
  static std::optional<EvenCuts> fitting(std::span<const Key> sample, std::size_t most) {
    if (most < kFewestBuckets || most > kMostBuckets) return {};
    std::vector<Row> counts(kExponents);
    for (const Key key : sample) ++counts[key >> kMantissaBits];
    // Rounding adds a bucket here and there, so some room is left.
    const std::size_t share = sample.size() / (most - most / 8) + 1;

    EvenCuts cuts;
    std::size_t buckets = 0;
    std::size_t in_last_bucket = share;
    for (std::size_t exponent = 0; exponent < kExponents; ++exponent) {
      const std::size_t count = counts[exponent];
      const bool is_middle = exponent << kMantissaBits == kMiddleKey;
      if ((count > 0 && in_last_bucket + count > share) || is_middle || exponent == 0) {
        const std::size_t parts = std::max<std::size_t>((count + share / 2) / share, 1);
        cuts.exponents_[exponent] = {static_cast<std::uint16_t>(buckets),
                                     static_cast<std::uint16_t>(parts)};
        buckets += parts;
        in_last_bucket = count;
      } else {
        cuts.exponents_[exponent] = {static_cast<std::uint16_t>(buckets - 1), 0};
        in_last_bucket += count;
      }
    }
    if (buckets > most) return {};

    counts.assign(buckets, 0);
    for (const Key key : sample) ++counts[cuts.exponents_[key >> kMantissaBits].bucket(key)];
    if (*std::max_element(counts.begin(), counts.end()) > kCrowded * share) return {};
    return cuts;
  }

  void find_buckets(std::span<const Key> keys, std::uint16_t* buckets) const {
    const Exponent* exponents = exponents_.data();
    for (const Key key : keys) {
      *buckets++ = static_cast<std::uint16_t>(exponents[key >> kMantissaBits].bucket(key));
    }
  }

  std::vector<Key> lowest_keys() const {
    std::vector<Key> lowest;
    for (Key exponent = 0; exponent < kExponents; ++exponent) {
      const Key parts = exponents_[exponent].parts;
      for (Key part = 0; part < parts; ++part) {
        lowest.push_back(exponent << kMantissaBits | ((part << kMantissaBits) + parts - 1) / parts);
      }
    }
    return lowest;
  }

 private:
  static constexpr unsigned kMantissaBits = 52;
  static constexpr Key kMantissa = (Key{1} << kMantissaBits) - 1;
  static constexpr std::size_t kExponents = 4096;
  static constexpr std::size_t kFewestBuckets = 32;
  static constexpr std::size_t kMostBuckets = 4096;  // Or a mantissa times `parts` would overflow.
  static constexpr std::size_t kCrowded = 8;

  struct Exponent {
    std::uint16_t first;
    std::uint16_t parts;  // 0 if it shares the bucket before it.

    std::size_t bucket(Key key) const {
      return first + ((key & kMantissa) * parts >> kMantissaBits);
    }
  };
  std::vector<Exponent> exponents_ = std::vector<Exponent>(kExponents);
};

constexpr std::size_t kRowsPerBucket = 2048;
constexpr std::size_t kSamplesPerBucket = 16;
constexpr std::size_t kLanes = 8;

std::size_t bucket_count(std::size_t rows) {
  return std::clamp<std::size_t>(std::bit_ceil(rows / kRowsPerBucket), 2, max_buckets);
}

// One row from each stretch, at a scrambled offset so that periodic data cannot bias the sample.
std::vector<Key> sample_keys(const Column& column, std::size_t count) {
  std::vector<Row> rows(count);
  std::uint64_t state = 1;
  for (std::uint64_t i = 0; i < count; ++i) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    rows[i] = static_cast<Row>((i * column.size() + (state >> 32) % column.size()) / count);
  }
  std::vector<Key> keys(count);
  column.gather(rows, keys.data());
  return keys;
}

std::vector<Key> lowest_keys(const std::vector<Key>& sample) {
  std::vector<Key> lowest{0, kMiddleKey};
  BucketSorter sorter;
  const auto order = sorter.order(std::span(sample));
  for (std::size_t at = kSamplesPerBucket; at < sample.size(); at += kSamplesPerBucket) {
    const Key key = sample[order[at].index()];
    const bool repeats =
        at > kSamplesPerBucket && key == sample[order[at - kSamplesPerBucket].index()];
    lowest.push_back(key + (repeats && key != std::numeric_limits<Key>::max()));
  }
  std::sort(lowest.begin(), lowest.end());
  return lowest;
}

// The limits as an implicit binary tree. Keys below node i go to 2i + 1 and the rest to 2i, the way
// round that makes a step one comparison and one add-with-carry.
std::vector<Key> search_tree(const std::vector<Key>& lowest) {
  std::vector<Key> tree(lowest.size());
  for (std::size_t node = 1; node < tree.size(); ++node) {
    const std::size_t level = std::bit_floor(node);
    tree[node] = lowest[tree.size() - (2 * (node - level) + 1) * (tree.size() / level / 2)];
  }
  return tree;
}

template <bool kTuned>
CONCORDANT_INLINE std::size_t step(std::size_t node, Key key, const Key& limit) {
#ifdef CONCORDANT_AVX2
  // GCC spends four instructions on this, which costs the whole sort a tenth.
  if constexpr (kTuned) {
    asm("cmp %2, %1\n\tadc %0, %0" : "+r"(node) : "r"(key), "m"(limit) : "cc");
    return node;
  }
#endif
  return 2 * node + (key < limit);
}

// Eight searches descend together without a branch, hiding one another's latency.
template <bool kTuned, std::size_t... Lane>
void descend(const Key* tree, std::size_t leaves, const Key* keys, std::size_t count,
             std::uint16_t* buckets, std::index_sequence<Lane...>) {
  for (const Key* end = keys + count; keys < end; keys += kLanes, buckets += kLanes) {
    std::size_t node[] = {(Lane * 0 + 1)...};
    while (node[0] < leaves) {
      ((node[Lane] = step<kTuned>(node[Lane], keys[Lane], tree[node[Lane]])), ...);
    }
    ((buckets[Lane] = static_cast<std::uint16_t>(2 * leaves - 1 - node[Lane])), ...);
  }
}

// `keys` has room to be padded to whole lanes.
void search(const std::vector<Key>& tree, Key* keys, std::size_t count, std::uint16_t* buckets) {
  for (std::size_t i = count; i % kLanes != 0; ++i) keys[i] = 0;
  constexpr std::make_index_sequence<kLanes> lanes;
  if (uses_avx2()) {
    descend<true>(tree.data(), tree.size(), keys, count, buckets, lanes);
  } else {
    descend<false>(tree.data(), tree.size(), keys, count, buckets, lanes);
  }
}

}  // namespace

Partition::Partition(const Column& column, std::span<const Range> chunks, Workers& workers)
    : bucket_of_row_(column.size()) {
  const std::size_t wanted = bucket_count(column.size());
  const std::vector<Key> sample =
      sample_keys(column, column.size() > 0 ? (wanted - 1) * kSamplesPerBucket : 0);
  const std::optional<EvenCuts> even = EvenCuts::fitting(sample, wanted);
  lowest_ = even ? even->lowest_keys() : lowest_keys(sample);
  const std::vector<Key> tree = even ? std::vector<Key>() : search_tree(lowest_);
  starts_.resize(buckets() + 1);
  first_slots_.resize(chunks.size() * buckets());

  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    Row* counts = first_slots_.data() + chunk * buckets();
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t size) {
      Key keys[kBatch];
      std::uint16_t found[kBatch];
      column.load(begin, size, keys);
      if (even) {
        even->find_buckets({keys, size}, found);
      } else {
        search(tree, keys, size, found);
      }
      count_each(found, size, counts);
      std::copy_n(found, size, bucket_of_row_.data() + begin);
    });
  });

  // Counts become slots. Both passes run along the table's rows, which keeps them in cache.
  for (std::size_t at = 0; at < first_slots_.size(); at += buckets()) {
    for (std::size_t b = 0; b < buckets(); ++b) {
      const Row count = std::exchange(first_slots_[at + b], starts_[b + 1]);
      starts_[b + 1] += count;
    }
  }
  for (std::size_t b = 0; b < buckets(); ++b) starts_[b + 1] += starts_[b];
  for (std::size_t at = 0; at < first_slots_.size(); at += buckets()) {
    for (std::size_t b = 0; b < buckets(); ++b) first_slots_[at + b] += starts_[b];
  }
}

}  // namespace concordant
