#include "calibration/benefit_influence.hpp"

#include <numeric>

namespace concordant {
namespace {

std::vector<std::size_t> from_the_top(std::span<const Decision> decisions) {
  std::vector<std::size_t> order(decisions.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [=](std::size_t a, std::size_t b) { return decisions[a].first > decisions[b].first; });
  return order;
}

InfluenceSums of_independent_rows(const Decision& decision, const RoleSizes& all) {
  const auto& [first, odds, treated, totals] = decision;
  const double benefit = totals.numerator / all.all(), size = all.all() * all.all();
  const double squares = all.squared_cases + all.squared_controls;
  const double untreated =
      std::max(squares - treated.squared_cases - treated.squared_controls, 0.0);
  const double gaps = treated.squared_cases * (1 - benefit) * (1 - benefit) +
                      treated.squared_controls * (odds + benefit) * (odds + benefit) +
                      untreated * benefit * benefit;
  return {gaps / size, 1, squares / size};
}

// Rows join their units' sums as the threshold falls, so a threshold costs a pass over units alone.
class Units {
 public:
  explicit Units(const RankedRisks& rows)
      : rows_(rows), first_treated_(rows.size()), sums_(rows.sample().unit_count) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      of_row(i).weight += rows.role(i).as_case() + rows.role(i).as_control();
    }
  }

  InfluenceSums influence(const Decision& decision, double* by_unit, Workers& workers) {
    for (; first_treated_ > decision.first; --first_treated_) {
      Unit& unit = of_row(first_treated_ - 1);
      unit.cases += rows_.role(first_treated_ - 1).as_case();
      unit.controls += rows_.role(first_treated_ - 1).as_control();
    }
    return sum_over_chunks<InfluenceSums>({0, sums_.size()}, workers, [&](Range chunk) {
      const Linearised ratio(decision.totals);
      InfluenceSums found;
      for (auto [u, end] = chunk; u < end; ++u) {
        const auto [cases, controls, weight] = sums_[u];
        // Without clusters, a unit is a position.
        const double each = rows_.sample().unit_concentration(u);
        const double of_unit = found.add({cases - decision.odds * controls, weight}, ratio, each);
        if (by_unit) by_unit[u] = of_unit * std::sqrt(each);
      }
      return found;
    });
  }

 private:
  struct Unit {
    double cases, controls;  // The weights of its treated rows.
    double weight;
  };

  Unit& of_row(std::size_t i) {
    const Row* units = rows_.sample().units;
    return sums_[units ? units[rows_.position(i)] : rows_.position(i)];
  }

  const RankedRisks& rows_;
  std::size_t first_treated_;
  std::vector<Unit> sums_;
};

// With entry each threshold has an effect of its own through the weights, which takes a pass over
// the rows. One pass serves several.
class WithEntry {
  static constexpr std::size_t kAtOnce = 8;
  using Gains = Lanes<kAtOnce>;

 public:
  WithEntry(const RankedRisks& rows, double total, Workers& workers)
      : rows_(rows),
        units_(rows.by_unit(workers)),
        scale_(reciprocal(total)),
        sizes_(rows.sample().unit_count) {
    const auto size_of = [](std::size_t, CaseControlWeight role) {
      return Lanes<1>{role.as_case() + role.as_control()};
    };
    const auto add = [&](InfluenceSums& sums, Row unit, Lanes<1> size, double concentration) {
      sizes_[unit] = size[0];
      sums.add({0, size[0]}, Linearised({0, total}), concentration);
    };
    shares_ = units_.sum<InfluenceSums>(rows.all(), size_of, add, workers);
  }

  std::vector<InfluenceSums> influence(std::span<const Decision> decisions, double* by_unit,
                                       Workers& workers) const {
    std::vector<InfluenceSums> found(decisions.size(), shares_);
    const auto find = [&](std::size_t block, Workers& task_workers) {
      const std::size_t first = block * kAtOnce, count = std::min(kAtOnce, found.size() - first);
      double* of_units = by_unit ? by_unit + first * rows_.sample().unit_count : nullptr;
      const Gains sums = variances(decisions.subspan(first, count), of_units, task_workers);
      for (std::size_t k = 0; k < count; ++k) found[first + k].variance = sums[k];
    };
    const std::size_t blocks = (found.size() + kAtOnce - 1) / kAtOnce;
    if (blocks == 1) {
      find(0, workers);
    } else {
      workers.for_each(blocks, units_.most_at_once(), [&](std::size_t block, unsigned) {
        Workers alone;
        find(block, alone);
      });
    }
    return found;
  }

 private:
  Gains variances(std::span<const Decision> decisions, double* by_unit, Workers& workers) const {
    Gains firsts{}, odds{}, benefits{};
    Range treated{rows_.size(), rows_.size()};
    for (std::size_t k = 0; k < decisions.size(); ++k) {
      firsts[k] = static_cast<double>(decisions[k].first);
      odds[k] = decisions[k].odds;
      benefits[k] = decisions[k].totals.numerator * scale_;
      treated.begin = std::min(treated.begin, decisions[k].first);
    }
    const auto gains_of = [=](std::size_t row, CaseControlWeight role) {
      Gains gains;
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        const double is_treated = static_cast<double>(row) >= firsts[k];
        gains[k] = is_treated * (role.as_case() - odds[k] * role.as_control());
      }
      return gains;
    };
    const auto add = [&, benefits](Gains& sums, Row unit, const Gains& gains,
                                   double concentration) {
      const Gains influence = (gains - benefits * sizes_[unit]) * scale_;
      for (std::size_t k = 0; k < kAtOnce; ++k)
        sums[k] += influence[k] * influence[k] * concentration;
      for (std::size_t k = 0; by_unit && k < decisions.size(); ++k)
        by_unit[k * sizes_.size() + unit] = influence[k] * std::sqrt(concentration);
    };
    if (by_unit) std::fill_n(by_unit, decisions.size() * sizes_.size(), 0.0);
    return units_.sum<Gains>(treated, gains_of, add, workers);
  }

  const RankedRisks& rows_;
  const UnitSums& units_;
  double scale_;
  std::vector<double> sizes_;  // By unit, its part in the weight of all cases and controls.
  InfluenceSums shares_;
};

}  // namespace

std::vector<InfluenceSums> benefit_influence(const RankedRisks& rows,
                                             std::span<const Decision> decisions,
                                             const RoleSizes& all, double* by_unit,
                                             Workers& workers) {
  const SortedSample& sample = rows.sample();
  if (sample.has_entry())
    return WithEntry(rows, all.all(), workers).influence(decisions, by_unit, workers);
  std::vector<InfluenceSums> found(decisions.size());
  if (sample.units || by_unit) {
    Units units(rows);
    for (const std::size_t k : from_the_top(decisions))
      found[k] = units.influence(decisions[k], by_unit ? by_unit + k * sample.unit_count : nullptr,
                                 workers);
  } else {
    for (std::size_t k = 0; k < found.size(); ++k)
      found[k] = of_independent_rows(decisions[k], all);
  }
  return found;
}

}  // namespace concordant
