// Buckets that a key finds by arithmetic, in a third of the time that a search takes.
//
// The top twelve bits of a float's key are its sign and exponent. Within one exponent a smooth
// distribution is nearly flat, so cutting it into equal parts fills them about equally.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sort/column.hpp"

namespace concordant {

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

}  // namespace concordant
