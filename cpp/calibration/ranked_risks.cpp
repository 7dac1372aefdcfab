#include "calibration/ranked_risks.hpp"

#include <bit>

namespace concordant {

RankedRisks::RankedRisks(const FollowedSample& sample, const Horizons& horizons,
                         const Row* positions, const std::uint64_t* values, bool of_survival,
                         Workers& workers)
    : sample_(sample),
      survivors_(
          find_survivors(sample, sample.stratum(0), *horizons.reached, *horizons.passed).first),
      size_(sample.size()),
      origin_(of_survival),
      scores_(size_),
      roles_(size_),
      positions_(size_) {
  const Buffer<RoleWeight> by_position(size_);
  fill_role_weights(sample, horizons, 0, by_position.data(), workers);
  if (sample.weights || sample.has_entry()) weights_ = Buffer<double>(size_);
  for_each_chunk(size_, workers, [&](Range chunk) {
    const std::span<const Row> own(positions + chunk.begin, chunk.size());
    std::copy(own.begin(), own.end(), positions_.data() + chunk.begin);
    gather(by_position.data(), own,
           [to = roles_.data() + chunk.begin](std::size_t i, RoleWeight role) { to[i] = role; });
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      // Whatever the caller's array held by the time that it was sorted, these are probabilities.
      const double value = std::bit_cast<double>(values[i]);
      scores_[i] = (of_survival ? -1 : 1) * (value > 0 ? std::min(value, 1.0) : 0);
    }
    for (std::size_t i = chunk.begin; weights_.data() && i < chunk.end; ++i) {
      weights_[i] = sample.has_entry() ? roles_[i].as_case() + roles_[i].as_control()
                                       : sample.weights[positions[i]];
    }
  });
  if (weights_.data()) drop_weightless();
  ranking_.emplace(scores_.span().first(size_), weights_.data());
}

void RankedRisks::drop_weightless() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    scores_[kept] = scores_[i];
    roles_[kept] = roles_[i];
    positions_[kept] = positions_[i];
    weights_[kept] = weights_[i];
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
  return sum_over_chunks<RoleSizes>(rows, workers, [roles = roles_.data()](Range chunk) {
    RoleSizes sums;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      const double as_case = roles[i].as_case(), as_control = roles[i].as_control();
      sums += {as_case, as_control, as_case * as_case, as_control * as_control};
    }
    return sums;
  });
}

InfluenceSums RankedRisks::influence(Term* terms, Term totals, double* by_unit,
                                     Workers& workers) const {
  if (sample_.has_entry()) add_censoring_effect(sample_, sample_.stratum(0), survivors_, terms);
  const auto term_at = [terms](std::size_t p) { return terms[p]; };
  return sum_influence(sample_, {&totals, 1}, term_at, {.by_unit = by_unit}, workers);
}

RankedRisks::Products& RankedRisks::Products::operator+=(const Products& other) {
  for (std::size_t a = 0; a < kWidest; ++a) {
    for (std::size_t b = 0; b < kWidest; ++b) matrix[a][b] += other.matrix[a][b];
  }
  return *this;
}

Spread RankedRisks::spread_by_unit(Range items, std::size_t width,
                                   const std::function<RowPart(std::size_t)>& part_of,
                                   bool with_units, Workers& workers) const {
  Spread found;
  const Buffer<Term> terms(sample_.size());
  for (std::size_t a = 0; a < width; ++a) {
    for_each_chunk(sample_.size(), workers, [all = terms.data()](Range chunk) {
      std::fill(all + chunk.begin, all + chunk.end, Term{});
    });
    for_each_chunk(items, workers, [&](Range chunk) {
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
        const RowPart part = part_of(i);
        terms[part.position].numerator = part.parts[a];
      }
    });
    influence(terms.data(), {0, 1}, found.by_unit.emplace_back(sample_.unit_count).data(), workers);
  }
  const auto products =
      sum_over_chunks<Products>({0, sample_.unit_count}, workers, [&](Range chunk) {
        Products sums;
        for (std::size_t unit = chunk.begin; unit < chunk.end; ++unit) {
          Coefficients parts{};
          for (std::size_t a = 0; a < width; ++a) parts[a] = found.by_unit[a][unit];
          sums.add(parts);
        }
        return sums;
      });
  found.covariance = products.matrix;
  if (!with_units) found.by_unit.clear();
  return found;
}

}  // namespace concordant
