#include "cox/likelihood.hpp"

#include <cmath>

#include "base/sum.hpp"
#include "cox/risk_set.hpp"

namespace concordant {
namespace {

// Sums over the denominators d of the rows that fail at one time, each times their mean weight.
// Efron's k-th denominator keeps a share f = 1 - k / count of those rows; Breslow's keeps all.
struct Denominators {
  Denominators(const CoxRiskSet& set, std::size_t count, double weight, bool efron) {
    const std::size_t terms = efron ? count : 1;
    const double each = weight / static_cast<double>(terms);
    for (std::size_t k = 0; k < terms; ++k) {
      const double share = static_cast<double>(terms - k) / static_cast<double>(terms);
      const double inverse = 1 / (set.others.total() + share * set.failing.total());
      logs -= each * std::log(inverse);
      plain += each * inverse;
      shared += each * share * inverse;
      plain_plain += each * inverse * inverse;
      mixed += each * share * inverse * inverse;
      shared_shared += each * share * share * inverse * inverse;
    }
  }

  double logs = 0;
  double plain = 0, shared = 0;                          // Of 1 / d and f / d.
  double plain_plain = 0, mixed = 0, shared_shared = 0;  // Of their products.
};

void subtract_risk_set(const CoxRiskSet& set, const Denominators& d, Likelihood& out) {
  const std::size_t columns = out.gradient.size();
  const double* o = set.others.first();
  const double* e = set.failing.first();
  for (std::size_t a = 0; a < columns; ++a) {
    const double* o_second = set.others.second(a);
    const double* e_second = set.failing.second(a);
    out.gradient[a] -= d.plain * o[a] + d.shared * e[a];
    out.magnitude[a] += d.plain * o_second[a] + d.shared * e_second[a];
    const double by_others = d.plain_plain * o[a] + d.mixed * e[a];
    const double by_failing = d.mixed * o[a] + d.shared_shared * e[a];
    for (std::size_t b = 0; b <= a; ++b) {
      out.information[a * columns + b] +=
          d.plain * o_second[b] + d.shared * e_second[b] - by_others * o[b] - by_failing * e[b];
    }
  }
}

std::vector<double> means_of(const CoxData& data, const CoxRiskSet& set, const Denominators& d,
                             double weight) {
  const std::size_t columns = data.columns;
  const std::size_t width = columns + 1;
  std::vector<double> means(3 * width);
  for (std::size_t a = 0; a < columns; ++a) {
    const double origin = data.row(set.anchor())[a];
    const double o = set.others.first()[a];
    const double e = set.failing.first()[a];
    means[a] = origin + (d.plain * o + d.shared * e) / weight;
    means[width + a] = origin * d.plain + d.plain_plain * o + d.mixed * e;
    means[2 * width + a] = origin * d.shared + d.mixed * o + d.shared_shared * e;
  }
  means[columns] = d.plain / weight;
  means[width + columns] = d.plain_plain;
  means[2 * width + columns] = d.mixed;
  return means;
}

}  // namespace

Likelihood evaluate(const CoxData& data, const std::vector<double>& predictor, Workers& workers,
                    std::vector<HazardStep>* steps, bool with_means) {
  const SortedSample& sample = data.sample;
  const std::size_t columns = data.columns;
  Likelihood out{0, 0, std::vector<double>(columns), std::vector<double>(columns * columns),
                 std::vector<double>(columns)};
  CoxRiskSet set(data, predictor);
  RowPoller poll(columns, workers);
  Sum log;

  const auto pass_time = [&](Range rows) {
    const auto for_each_row = [&](const auto& visit) {
      for (std::size_t p = rows.begin; p < rows.end; ++p) {
        if (sample.weight(p) > 0) visit(p);
      }
    };
    for_each_row([&](std::size_t p) {
      poll();
      if (is_entry(sample.marks[p])) set.remove(data.other_end[p]);
    });
    std::size_t count = 0;
    for_each_row([&](std::size_t p) {
      poll();
      if (is_entry(sample.marks[p]) || data.leaves_first(p)) return;
      set.add(p, data.fails(p) ? set.failing : set.others);
      count += data.fails(p);
    });
    if (count > 0) {
      double weight = 0;
      for_each_row([&](std::size_t p) {
        if (!data.fails(p)) return;
        weight += sample.weight(p);
        log += sample.weight(p) * (predictor[p] - predictor[set.anchor()]);
        const double* x = set.relative(p);
        for (std::size_t a = 0; a < columns; ++a) out.gradient[a] += sample.weight(p) * x[a];
      });
      const Denominators d(set, count, weight, data.efron);
      log += -d.logs;
      out.failing_weight += weight;
      subtract_risk_set(set, d, out);
      if (steps) steps->push_back({rows.begin, predictor[set.anchor()], d.plain, d.shared, {}});
      if (with_means) steps->back().means = means_of(data, set, d, weight);
      set.others.take_from(set.failing);
    }
    if (!data.of_censoring) return;
    for_each_row([&](std::size_t p) {
      poll();
      if (data.leaves_first(p)) set.add(p, set.others);
    });
  };

  for (std::size_t s = sample.strata(); s-- > 0;) {
    set.clear();
    for (auto [first, end] = sample.stratum(s); end > first;) {
      std::size_t begin = end - 1;
      while (!(sample.marks[begin] & kNewValue)) --begin;
      pass_time({begin, end});
      end = begin;
    }
  }
  out.log = log.value();
  return out;
}

}  // namespace concordant
