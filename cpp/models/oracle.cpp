#include "models/oracle.hpp"

#include "base/buffer.hpp"
#include "base/cpu.hpp"
#include "base/exp_log.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

constexpr std::size_t kRows = 32;  // At a time, so that their polynomials stay in cache.

CONCORDANT_INLINE void evaluate(const double* values, std::size_t count, double floor,
                                Polynomials* out) {
  double by_degree[kPolynomials][kRows + 1] = {};
  for (std::size_t i = 0; i < count; ++i) {
    by_degree[0][i] = 1;
    by_degree[1][i] = 2 * (values[i] - floor) - 1;
  }
  for (std::size_t k = 2; k < kPolynomials; ++k) {
    for (std::size_t i = 0; i <= kRows; ++i) {
      by_degree[k][i] = 2 * by_degree[1][i] * by_degree[k - 1][i] - by_degree[k - 2][i];
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < kPolynomials; ++k) out[i][k] = by_degree[k][i];
  }
}

CONCORDANT_INLINE void add_products(const Polynomials* left, const Polynomials* right,
                                    std::size_t count, PanelSums& sums) {
  for (std::size_t a = 0; a < kPolynomials; ++a) {
    Polynomials line{};
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t b = 0; b < kPolynomials; ++b) line[b] += left[i][a] * right[i][b];
    }
    for (std::size_t b = 0; b < kPolynomials; ++b) sums.products[a][b] += line[b];
  }
}

template <class AddRows>
PanelSums sum_in_chunks(Range rows, Workers& workers, const AddRows& add_rows) {
  return sum_over_chunks<PanelSums>(rows, workers, [&](Range chunk) {
    PanelSums sums;
    vectorised([&] {
      for (std::size_t begin = chunk.begin; begin < chunk.end; begin += kRows) {
        add_rows(begin, std::min(kRows, chunk.end - begin), sums);
      }
    });
    return sums;
  });
}

}  // namespace

std::size_t breslow_steps(const SortedSample& sample, const double* predictor, double highest,
                          const double* inverse, BreslowSteps out, Workers& workers) {
  const Buffer<double> exposure(sample.size());
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    double* hazards = exposure.data() + chunk.begin;
    gather(predictor, sample.order.subspan(chunk.begin, chunk.size()),
           [=](std::size_t i, double value) { hazards[i] = value - highest; });
    vectorised([&] { exponentiate(hazards, chunk.size()); });
  });
  double later = 0;
  for (std::size_t p = sample.size(); p-- > 0;)
    exposure[p] = later += exposure[p] * sample.weight(p);

  std::size_t count = 0;
  double hazard = 0;
  for_each_risk_set(sample, sample.stratum(0), [&](const RiskSet& set) {
    hazard += set.events / exposure[set.positions.begin];
    out.cumulative_hazard[count] = hazard;
    out.both_followed[count] = 1 / (inverse[set.positions.begin] * inverse[set.positions.begin]);
    count += set.events > 0;
  });
  return count;
}

PanelSums& PanelSums::operator+=(const PanelSums& other) {
  for (std::size_t a = 0; a < kPolynomials; ++a) {
    for (std::size_t b = 0; b < kPolynomials; ++b) {
      products[a][b] += other.products[a][b] + other.total[a] * total[b];
    }
  }
  for (std::size_t a = 0; a < kPolynomials; ++a) total[a] += other.total[a];
  return *this;
}

PanelSums sum_ordered_pairs(std::span<const double> values, double floor, const double* mass,
                            const double* tied_mass, Workers& workers) {
  const auto add_rows = [=](std::size_t begin, std::size_t count, PanelSums& sums) {
    Polynomials at_row[kRows], below[kRows];
    evaluate(values.data() + begin, count, floor, at_row);
    for (std::size_t i = 0; i < count; ++i) {
      const double weight = mass ? mass[begin + i] : 1;
      const double tied = tied_mass ? tied_mass[begin + i] / 2 : 0;
      for (std::size_t k = 0; k < kPolynomials; ++k) {
        below[i][k] = weight * sums.total[k] + tied * at_row[i][k];
        sums.total[k] += weight * at_row[i][k];
      }
    }
    add_products(at_row, below, count, sums);
  };
  return sum_in_chunks({0, values.size()}, workers, add_rows);
}

PanelSums sum_steps(std::span<const double> values, double floor, const double* weights,
                    Workers& workers) {
  const auto add_rows = [=](std::size_t begin, std::size_t count, PanelSums& sums) {
    Polynomials ends[kRows + 1], falls[kRows];
    evaluate(values.data() + begin - 1, count + 1, floor, ends);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < kPolynomials; ++k) {
        falls[i][k] = weights[begin + i] * (ends[i][k] - ends[i + 1][k]);
      }
    }
    add_products(ends + 1, falls, count, sums);
  };
  return sum_in_chunks({1, values.size()}, workers, add_rows);
}

}  // namespace concordant
