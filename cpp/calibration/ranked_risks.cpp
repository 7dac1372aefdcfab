#include "calibration/ranked_risks.hpp"

#include <bit>

namespace concordant {

RankedRisks::RankedRisks(const SortedSample& sample, const AtHorizon& at, Range range,
                         const SortedMarker& sorted, bool is_survival, Workers& workers)
    : sample_(sample),
      size_(sample.size()),
      origin_(is_survival),
      scores_(size_),
      roles_(size_),
      positions_(size_) {
  const std::size_t first_stratum = sample.strata() > 1 ? 0 : at.timeline.stratum_of(range.begin);
  for (std::size_t s = 0; sample.has_entry() && s < sample.strata(); ++s)
    survivors_.push_back(at.first_survivor(first_stratum + s) - range.begin);
  if (sample.weights || sample.has_entry()) weights_ = Buffer<double>(size_);
  if (sample.counts && (sample.has_sampling_weights() || sample.has_entry()))
    separate_counts_ = Buffer<double>(size_);
  if (sample.counts) counts_ = (separate_counts_.data() ? separate_counts_ : weights_).data();
  for_each_chunk(size_, workers, [&](Range chunk) {
    const auto in_whole = sorted.positions.span().subspan(range.begin + chunk.begin, chunk.size());
    at.gather_weights(in_whole, roles_.data() + chunk.begin);
    for (std::size_t i = 0; i < in_whole.size(); ++i)
      positions_[chunk.begin + i] = in_whole[i] - static_cast<Row>(range.begin);
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      // Whatever the caller's array held by the time that it was sorted, these are probabilities.
      const double value = std::bit_cast<double>(sorted.values[range.begin + i]);
      scores_[i] = (is_survival ? -1 : 1) * (value > 0 ? std::min(value, 1.0) : 0);
    }
    for (std::size_t i = chunk.begin; weights_.data() && i < chunk.end; ++i) {
      weights_[i] = sample.has_entry() ? roles_[i].as_case() + roles_[i].as_control()
                                       : sample.weights[positions_[i]];
      if (separate_counts_.data()) separate_counts_[i] = sample.counts[positions_[i]];
    }
  });
  if (weights_.data()) drop_weightless();
  ranking_.emplace(scores_.span().first(size_), weights_.data(), counts_);
}

void RankedRisks::drop_weightless() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    scores_[kept] = scores_[i];
    roles_[kept] = roles_[i];
    positions_[kept] = positions_[i];
    weights_[kept] = weights_[i];
    if (counts_) counts_[kept] = counts_[i];
    kept += weights_[i] > 0;
  }
  size_ = kept;
}

std::size_t RankedRisks::first_above_risk(double limit) const {
  const double* first = scores_.data();
  const auto is_up_to = [&](double score) { return origin_ + score <= limit; };
  return std::partition_point(first, first + size_, is_up_to) - first;
}

std::size_t RankedRisks::first_above_score(double limit) const {
  return std::upper_bound(scores_.data(), scores_.data() + size_, limit) - scores_.data();
}

RoleSizes RankedRisks::sizes(Range rows, Workers& workers) const {
  return sum_over_chunks<RoleSizes>(
      rows, workers, [roles = roles_.data(), counts = counts_](Range chunk) {
        RoleSizes sums;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
          const double as_case = roles[i].as_case(), as_control = roles[i].as_control();
          const double copies = counts ? counts[i] : 1, each = counts ? 1 / copies : 1;
          sums += {as_case, as_control, as_case * as_case * each, as_control * as_control * each,
                   (as_case > 0) * copies};
        }
        return sums;
      });
}

const UnitSums& RankedRisks::by_unit(Workers& workers) const {
  return by_unit_.get([&] {
    return UnitSums(sample_, positions_.span().first(size_), roles_.data(), survivors_, workers);
  });
}

RankedRisks::Products& RankedRisks::Products::operator+=(const Products& other) {
  for (std::size_t a = 0; a < kWidest; ++a) {
    for (std::size_t b = 0; b < kWidest; ++b) matrix[a][b] += other.matrix[a][b];
  }
  return *this;
}

}  // namespace concordant
