// From each position's part in a statistic to its variance, overall and by stratum.
//
// Every statistic here is a ratio of two sums over strata. A position's term holds the derivatives
// of its stratum's two sums with respect to the logarithm of its row's weight.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/sum.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

// Left uninitialised, so that a buffer of them costs nothing until it is filled; Term{} is zero.
struct Term {
  double numerator;
  double denominator;

  Term& operator+=(Term other) { return *this = *this + other; }
  Term operator+(Term other) const {
    return {numerator + other.numerator, denominator + other.denominator};
  }
  Term operator-(Term other) const {
    return {numerator - other.numerator, denominator - other.denominator};
  }
  Term operator*(double factor) const { return {numerator * factor, denominator * factor}; }
};

// Turns a term into its effect on the ratio with these totals.
class Linearised {
 public:
  explicit Linearised(Term totals)
      : scale_(reciprocal(totals.denominator)), ratio_(totals.numerator * scale_) {}
  double operator()(Term term) const {
    return (term.numerator - ratio_ * term.denominator) * scale_;
  }
  double of_numerator() const { return scale_; }
  double share(Term term) const { return term.denominator * scale_; }

 private:
  double scale_;
  double ratio_;
};

// In a life table, a position's term is shared out among its rows by their weights w. Beyond that,
// a row's numerator may have a part w d of its own. These are sums over the position's rows.
struct CellResiduals {
  double sum = 0;       // Of w d, which the position's term includes.
  double weighted = 0;  // Of w w d.
  double squared = 0;   // Of w d w d.

  CONCORDANT_INLINE void add(double weight, double residual, double concentration) {
    const double part = weight * residual, of_one = part * concentration;
    *this += {part, weight * of_one, part * of_one};
  }
  CONCORDANT_INLINE CellResiduals& operator+=(const CellResiduals& other) {
    sum += other.sum;
    weighted += other.weighted;
    squared += other.squared;
    return *this;
  }
};

// Sums over independent units.
struct InfluenceSums {
  double variance = 0;
  double shares = 0;  // Of the denominator: they tell how evenly the units carry the statistic.
  double squared_shares = 0;

  // For a unit, or for copies of one. It returns their influence, all taken together.
  double add(Term unit, const Linearised& ratio, double concentration = 1) {
    const double influence = ratio(unit);
    const double share = ratio.share(unit);
    *this += {influence * influence * concentration, share, share * share * concentration};
    return influence;
  }
  void add(Term position, const Linearised& ratio, const PooledRows& rows,
           CellResiduals residuals) {
    const double per_weight = reciprocal(rows.weight), scale = ratio.of_numerator();
    const double common = ratio(position - Term{residuals.sum, 0}) * per_weight;
    const double squares =
        common * (common * rows.squared_weight + 2 * scale * residuals.weighted) +
        scale * scale * residuals.squared;
    const double share = ratio.share(position), each = share * per_weight;
    *this += {std::max(squares, 0.0), share, each * each * rows.squared_weight};
  }
  InfluenceSums& operator+=(const InfluenceSums& other) {
    variance += other.variance;
    shares += other.shares;
    squared_shares += other.squared_shares;
    return *this;
  }
};

// Each may be null. A row's is that of one copy. A unit's is scaled, so that squares and products
// add up to variances and covariances.
struct InfluenceOutput {
  InfluenceSums* by_stratum = nullptr;  // For each stratum's own ratio.
  double* by_unit = nullptr;            // In an order that all statistics of the sample share.
  double* by_row = nullptr;             // A life table gives none of these three.
  // On each stratum's own ratio. A unit's is at one of its positions there, and the others have 0.
  double* by_position = nullptr;
  const Row* order = nullptr;  // For `by_row`, the row at each position.
};

template <class TermAt>
InfluenceSums sum_over_positions(const Timeline& sample, std::span<const Term> totals,
                                 Linearised overall, const TermAt& term_at,
                                 const CellResiduals* residuals, InfluenceOutput out,
                                 Workers& workers) {
  struct Both {
    InfluenceSums overall, alone;
    Both& operator+=(const Both& other) {
      overall += other.overall;
      alone += other.alone;
      return *this;
    }
  };
  const Buffer<InfluenceSums> parts(sample.strata());
  for_each_stratum(sample, workers, [&](std::size_t s, Range stratum, Workers& task_workers) {
    const Linearised alone(out.by_stratum ? totals[s] : Term{});
    const Both both =
        sum_over_chunks<Both>(stratum, task_workers, [&, out, overall, alone](Range chunk) {
          Both sums;
          const bool counts = sample.counts;
          if (sample.pooled) {
            for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
              const PooledRows& rows = sample.pooled[p];
              const CellResiduals of_rows = residuals ? residuals[p] : CellResiduals{};
              sums.overall.add(term_at(p), overall, rows, of_rows);
              if (out.by_stratum) sums.alone.add(term_at(p), alone, rows, of_rows);
            }
            return sums;
          }
          for (std::size_t p = chunk.begin; p < chunk.end; ++p) {
            const Term term = term_at(p);
            const double concentration = counts ? sample.concentration(p) : 1;
            const double root = counts && out.by_unit ? std::sqrt(concentration) : 1;
            const double influence = sums.overall.add(term, overall, concentration);
            if (out.by_unit) out.by_unit[p] = influence * root;
            if (!out.by_stratum) continue;
            const double within = sums.alone.add(term, alone, concentration);
            if (out.by_position) out.by_position[p] = within * root;
          }
          return sums;
        });
    parts[s] = both.overall;
    if (out.by_stratum) out.by_stratum[s] = both.alone;
  });
  InfluenceSums all;
  for (const InfluenceSums& part : parts.span()) all += part;
  return all;
}

// Each thread takes a range of the units and passes over all positions, so that a unit's terms are
// added in the same order whatever their number.
template <class TermAt>
void add_by_unit(const Timeline& sample, Range positions, const TermAt& term_at, Term* sums,
                 std::size_t stride, Workers& workers) {
  constexpr unsigned kMostThreads = 8;
  const std::size_t parts =
      positions.size() < 8 * kMinChunk ? 1 : std::min(workers.count(), kMostThreads);
  const auto add_part = [&, units = sample.units](std::size_t part, unsigned) {
    const std::size_t first = part * sample.unit_count / parts;
    const std::size_t count = (part + 1) * sample.unit_count / parts - first;
    for_each_batch(positions, [&](std::size_t begin, std::size_t size) {
      Row room[kBatch];
      const auto is_in_part = [=](std::size_t p) { return units[p] - first < count; };
      const std::span<const Row> positions_in_part = rows_where(begin, size, is_in_part, room);
      for (const Row p : positions_in_part) prefetch(sums + stride * units[p]);
      for (const Row p : positions_in_part) sums[stride * units[p]] += term_at(p);
    });
  };
  if (parts == 1) return add_part(0, 0);
  workers.for_each(parts, add_part);
}

template <class TermAt>
InfluenceSums sum_over_units(const Timeline& sample, std::span<const Term> totals,
                             Linearised overall, const TermAt& term_at, InfluenceOutput out,
                             Workers& workers) {
  // A cluster may span strata. Its part in the current one waits beside its sum over the others.
  const std::size_t width = out.by_stratum ? 2 : 1;
  const Buffer<Term> sums(width * sample.unit_count);
  for_each_chunk(sums.span().size(), workers, [&](Range chunk) {
    std::fill(sums.data() + chunk.begin, sums.data() + chunk.end, Term{});
  });
  const auto sums_of = [width, first = sums.data(), units = sample.units,
                        last = sample.size() - 1](std::size_t p) {
    prefetch(first + width * units[std::min(p + kLookAhead, last)]);
    return first + width * units[p];
  };
  Buffer<double> concentrations;  // By unit.
  if (sample.counts && !sample.has_clusters) {
    concentrations = Buffer<double>(sample.unit_count);
    for (std::size_t p = 0; p < sample.size(); ++p) {
      if (is_entry(sample.marks[p])) concentrations[sample.units[p]] = sample.concentration(p);
    }
  }
  const auto add = [of_unit = concentrations.data()](InfluenceSums& to, std::size_t unit, Term term,
                                                     const Linearised& ratio) {
    if (!of_unit) return to.add(term, ratio);
    return to.add(term, ratio, of_unit[unit]) * std::sqrt(of_unit[unit]);
  };
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const auto [begin, end] = sample.stratum(s);
    add_by_unit(sample, {begin, end}, term_at, sums.data() + width - 1, width, workers);
    if (!out.by_stratum) continue;
    const Linearised alone(totals[s]);
    InfluenceSums of_units;
    for (std::size_t p = begin; p < end; ++p) {
      Term* unit = sums_of(p);
      const double within = add(of_units, sample.units[p], unit[1], alone);
      if (out.by_position) out.by_position[p] = within;
      unit[0] += std::exchange(unit[1], Term{});
    }
    out.by_stratum[s] = of_units;
  }
  return sum_over_chunks<InfluenceSums>({0, sample.unit_count}, workers, [&](Range units) {
    InfluenceSums of_units;
    for (std::size_t unit = units.begin; unit < units.end; ++unit) {
      const double influence = add(of_units, unit, sums[width * unit], overall);
      if (out.by_unit) out.by_unit[unit] = influence;
    }
    return of_units;
  });
}

// `totals` has each stratum's two sums, or unless strata are asked for, just their total.
// term_at(position) gives each position's term.
template <class TermAt>
InfluenceSums sum_influence(const Timeline& sample, std::span<const Term> totals,
                            const TermAt& term_at, InfluenceOutput out, Workers& workers,
                            const CellResiduals* residuals = nullptr) {
  Term all{};
  for (const Term each : totals) all += each;
  const Linearised overall(all);
  if (out.by_row) {
    std::fill_n(out.by_row, sample.rows, 0.0);
    for (std::size_t p = 0; p < sample.size(); ++p)
      out.by_row[out.order[p]] += overall(term_at(p)) * sample.concentration(p);
  }
  if (sample.units) return sum_over_units(sample, totals, overall, term_at, out, workers);
  return sum_over_positions(sample, totals, overall, term_at, residuals, out, workers);
}

}  // namespace concordant
