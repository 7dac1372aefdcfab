#include "distributed/blocks.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "sort/cuts.hpp"

namespace concordant {
namespace {

template <std::size_t kWidth>
void scatter(const std::byte* values, std::span<const std::size_t> places, std::byte* out) {
  for (std::size_t i = 0; i < places.size(); ++i)
    std::memcpy(out + places[i], values + i * kWidth, kWidth);
}

}  // namespace

void find_ranges(const Column& cuts, const Column& values, Row* ranges) {
  // By the number of distinct cuts up to a value: the number of all cuts up to it.
  std::vector<Row> up_to{0};
  std::vector<Key> distinct;
  for (std::size_t k = 0; k < cuts.size(); ++k) {
    if (k + 1 < cuts.size() && cuts[k + 1] == cuts[k]) continue;
    distinct.push_back(cuts[k]);
    up_to.push_back(static_cast<Row>(k + 1));
  }
  const Cuts lookup(distinct, cuts.kind());
  for_each_batch({0, values.size()}, [&](std::size_t begin, std::size_t size) {
    lookup.find_codes(values, begin, size, ranges + begin);
    if (distinct.size() == cuts.size()) return;
    Key keys[kBatch];
    values.load(begin, size, keys);
    for (std::size_t i = 0; i < size; ++i) {
      const Row code = ranges[begin + i], row = static_cast<Row>(begin + i);
      const Row empty = code > 0 ? up_to[code] - up_to[code - 1] - 1 : 0;
      const bool is_common = empty > 0 && keys[i] == distinct[code - 1];
      ranges[row] = is_common ? up_to[code - 1] + 1 + row % empty : up_to[code];
    }
  });
}

std::vector<std::int64_t> pack_by_range(std::span<const Row> ranges, std::size_t count,
                                        std::span<const RawColumn> columns, std::byte* out) {
  std::vector<std::int64_t> starts(count + 1);
  for (const Row range : ranges) ++starts.at(range + 1);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::size_t width = 0;
  for (const RawColumn& column : columns) width += column.width;

  std::vector<std::int64_t> next = starts;
  for_each_batch({0, ranges.size()}, [&](std::size_t begin, std::size_t size) {
    std::size_t places[kBatch];
    for (std::size_t i = 0; i < size; ++i) places[i] = width * next[ranges[begin + i]]++;
    std::byte* field = out;
    for (const auto [values, bytes] : columns) {
      const auto copy = bytes == 8 ? scatter<8> : bytes == 4 ? scatter<4> : scatter<1>;
      copy(values + begin * bytes, {places, size}, field);
      field += bytes;
    }
  });
  return starts;
}

std::uint64_t fingerprint(std::span<const Column> columns, const Flag* flags) {
  std::uint64_t sum = 0;
  for_each_batch({0, columns[0].size()}, [&](std::size_t begin, std::size_t size) {
    Key keys[kBatch], hashes[kBatch];
    for (std::size_t i = 0; i < size; ++i) hashes[i] = 1 + (flags && flags[begin + i]);
    for (const Column& column : columns) {
      column.load(begin, size, keys);
      vectorised([&, size] {
        for (std::size_t i = 0; i < size; ++i) {
          const Key mixed =
              (hashes[i] * 0xd6e8feb86659fd93 + (keys[i] ^ keys[i] >> 32)) * 0x9e3779b97f4a7c15;
          hashes[i] = mixed ^ mixed >> 29;
        }
      });
    }
    sum = std::accumulate(hashes, hashes + size, sum);
  });
  return sum;
}

void sum_by_bin(const Column& edges, std::span<const Row> bins, const Column& scores,
                BinSums* sums) {
  std::vector<Key> lowest(edges.size());
  edges.load(0, lowest.size(), lowest.data());
  const bool are_floats = scores.kind() == NumberKind::kFloat;
  for_each_batch({0, bins.size()}, [&](std::size_t begin, std::size_t size) {
    Key keys[kBatch];
    scores.load(begin, size, keys);
    for (std::size_t i = 0; i < size; ++i) {
      const Row bin = bins[begin + i];
      const Key edge = lowest.at(bin);
      const double above = are_floats ? to_double(keys[i]) - to_double(edge) : 1;
      sums[bin].rows += 1;
      sums[bin].above_edge += keys[i] == edge ? 0 : above;
    }
  });
}

std::size_t merge_tallies(Tally a, Tally b, std::int64_t* keys, std::int64_t* counts) {
  std::size_t i = 0, j = 0, size = 0;
  for (; i < a.keys.size() && j < b.keys.size(); ++size) {
    const bool from_a = a.keys[i] <= b.keys[j], from_b = b.keys[j] <= a.keys[i];
    keys[size] = std::min(a.keys[i], b.keys[j]);
    counts[size] = a.counts[i] * from_a + b.counts[j] * from_b;
    i += from_a;
    j += from_b;
  }
  for (const auto& [rest, first] : {std::pair{a, i}, std::pair{b, j}}) {
    std::copy(rest.keys.begin() + first, rest.keys.end(), keys + size);
    std::copy(rest.counts.begin() + first, rest.counts.end(), counts + size);
    size += rest.keys.size() - first;
  }
  return size;
}

}  // namespace concordant
