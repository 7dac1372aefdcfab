// The rows that stand for the population at one horizon, from the lowest prediction to the highest.
#pragma once

#include <optional>

#include "calibration/link.hpp"
#include "calibration/unit_sums.hpp"
#include "horizon/horizons.hpp"
#include "sort/ranking.hpp"

namespace concordant {

// Sums of the weights of some rows' roles.
struct RoleSizes {
  double cases = 0, controls = 0, squared_cases = 0, squared_controls = 0;
  double n_cases = 0;

  double all() const { return cases + controls; }
  RoleSizes& operator+=(const RoleSizes& other) {
    cases += other.cases;
    controls += other.controls;
    squared_cases += other.squared_cases;
    squared_controls += other.squared_controls;
    n_cases += other.n_cases;
    return *this;
  }
};

class RankedRisks {
 public:
  // `sample` has the positions `range` of the whole one that `at` weighs: all, or one stratum's.
  // `sorted` has a model's probabilities in order over that range.
  RankedRisks(const SortedSample& sample, const AtHorizon& at, Range range,
              const SortedMarker& sorted, bool is_survival, Workers& workers);

  const SortedSample& sample() const { return sample_; }
  std::size_t size() const { return size_; }
  Range all() const { return {0, size_}; }

  // The score rises with the risk, and has none of the rounding of 1 - survival.
  double score(std::size_t row) const { return scores_[row]; }
  double risk(std::size_t row) const { return origin_ + scores_[row]; }
  CaseControlWeight role(std::size_t row) const { return roles_[row]; }
  Row position(std::size_t row) const { return positions_[row]; }

  // How much of the population a row stands for: its sampling weight. Those who entered late had to
  // last until then and are no fair sample, so with entry it is the weight of its role.
  double weight(std::size_t row) const { return weights_.data() ? weights_[row] : 1; }
  const double* weights() const { return weights_.data(); }
  double copies(std::size_t row) const { return counts_ ? counts_[row] : 1; }
  const double* counts() const { return counts_; }
  const Ranking<double>& ranking() const { return *ranking_; }

  // The first row whose risk, or score, is above this.
  std::size_t first_above_risk(double limit) const;
  std::size_t first_above_score(double limit) const;

  RoleSizes sizes(Range rows, Workers& workers) const;

  // For a sample with clusters or entry.
  const UnitSums& by_unit(Workers& workers) const;

  // Of a few sums over these rows, to which each adds the Coefficients part_of(row).
  template <class PartOf>
  SquareMatrix covariance(Range rows, const PartOf& part_of, Workers& workers) const {
    if (!sample_.units) return of_single_rows(rows, part_of, std::identity{}, workers);
    const auto parts = [&](std::size_t row, CaseControlWeight) {
      return Lanes<kWidest>{part_of(row)};
    };
    const auto add = [](Products& sums, Row, const Coefficients& unit, double concentration) {
      sums.add(unit, concentration);
    };
    return by_unit(workers).sum<Products>(rows, parts, add, workers).matrix;
  }

  // The same for listed rows, where the i-th adds part_of(i).
  template <class PartOf>
  SquareMatrix covariance(std::span<const Row> rows, const PartOf& part_of,
                          Workers& workers) const {
    const auto row_of = [=](std::size_t i) { return rows[i]; };
    if (!sample_.units) return of_single_rows({0, rows.size()}, part_of, row_of, workers);
    std::vector<Coefficients> by_row(size_);
    for_each_chunk(rows.size(), workers, [&](Range chunk) {
      for (auto [i, end] = chunk; i < end; ++i) by_row[rows[i]] = part_of(i);
    });
    return covariance(all(), [&](std::size_t row) { return by_row[row]; }, workers);
  }

 private:
  struct Products {
    SquareMatrix matrix{};

    void add(const Coefficients& parts, double concentration = 1) {
      for (std::size_t a = 0; a < kWidest; ++a) {
        for (std::size_t b = 0; b < kWidest; ++b)
          matrix[a][b] += parts[a] * concentration * parts[b];
      }
    }
    Products& operator+=(const Products& other);
  };

  void drop_weightless();

  template <class PartOf, class RowOf>
  SquareMatrix of_single_rows(Range items, const PartOf& part_of, const RowOf& row_of,
                              Workers& workers) const {
    const auto sum = [&](Range chunk) {
      Products sums;
      for (auto [i, end] = chunk; i < end; ++i) sums.add(part_of(i), 1 / copies(row_of(i)));
      return sums;
    };
    return sum_over_chunks<Products>(items, workers, sum).matrix;
  }

  SortedSample sample_;
  std::vector<std::size_t> survivors_;  // With entry, each stratum's first.
  std::size_t size_;
  double origin_;
  Buffer<double> scores_, weights_, separate_counts_;
  double* counts_ = nullptr;  // One of those last two, or null.
  Buffer<CaseControlWeight> roles_;
  Buffer<Row> positions_;
  std::optional<Ranking<double>> ranking_;
  Lazy<UnitSums> by_unit_;
};

}  // namespace concordant
