#include "cox/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/sum.hpp"
#include "cox/data.hpp"

namespace concordant {
namespace {

// Sums over the rows at risk, as time runs backwards.

// Sums of r, r x and r x x' over some rows, where r is the weighted relative hazard.
class HazardSums {
 public:
  explicit HazardSums(std::size_t columns)
      : columns_(columns), sums_(1 + columns + columns * (columns + 1) / 2) {}

  void add(double hazard, const double* x) {
    sums_[0] += hazard;
    double* second = sums_.data() + 1 + columns_;
    for (std::size_t a = 0; a < columns_; second += ++a) {
      const double weighted = hazard * x[a];
      sums_[1 + a] += weighted;
      for (std::size_t b = 0; b <= a; ++b) second[b] += weighted * x[b];
    }
  }
  // Multiplies every hazard by `factor` and adds `shift` to every x.
  void move(double factor, const double* shift) {
    for (double& sum : sums_) sum *= factor;
    double* second = sums_.data() + 1 + columns_;
    for (std::size_t a = 0; a < columns_; second += ++a) {
      const double before = sums_[1 + a];
      sums_[1 + a] += total() * shift[a];
      for (std::size_t b = 0; b <= a; ++b) second[b] += shift[a] * first()[b] + before * shift[b];
    }
  }
  void take_from(HazardSums& other) {
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += other.sums_[i];
    other.clear();
  }
  void clear() { std::fill(sums_.begin(), sums_.end(), 0); }

  double total() const { return sums_[0]; }
  const double* first() const { return sums_.data() + 1; }
  const double* second(std::size_t a) const { return first() + columns_ + a * (a + 1) / 2; }

 private:
  std::size_t columns_;
  std::vector<double> sums_;
};

// Hazards and covariates are taken relative to the anchor, the highest-risk row so far. Then no
// risk set overflows or vanishes, and one that a single row dominates keeps its precision.
class CoxRiskSet {
 public:
  HazardSums others;
  HazardSums failing;  // At the current time.

  CoxRiskSet(const CoxData& data, const std::vector<double>& predictor)
      : others(data.columns),
        failing(data.columns),
        data_(data),
        predictor_(predictor),
        scratch_(data.columns),
        peaks_(data.columns + 1),
        place_(data.other_end ? data.sample.size() : 0) {}

  std::size_t anchor() const { return anchor_; }
  const double* relative(std::size_t position) { return relative(position, anchor_); }

  void clear() {
    others.clear();
    members_.clear();
    std::fill(peaks_.begin(), peaks_.end(), 0);
    empty_ = true;
  }

  void add(std::size_t position, HazardSums& sums) {
    if (data_.other_end) {
      place_[position] = static_cast<Row>(members_.size());
      members_.push_back(static_cast<Row>(position));
    }
    if (std::exchange(empty_, false)) anchor_ = position;
    if (predictor_[position] > predictor_[anchor_]) {
      const double factor = std::exp(predictor_[anchor_] - predictor_[position]);
      for (HazardSums* each : {&others, &failing}) each->move(factor, relative(anchor_, position));
      for (double& peak : peaks_) peak *= factor;
      anchor_ = position;
    }
    sums.add(hazard(position), relative(position));
  }

  // Rows are removed in an order of their own, so what that needs is fetched ahead.
  void expect_removal(std::size_t position) const {
    prefetch(data_.row(position));
    prefetch(&predictor_[position]);
    prefetch(&place_[position]);
  }

  // At its entry. If too few digits outlast the subtraction, the sums start again from the rest.
  void remove(std::size_t position) {
    members_[place_[position]] = members_.back();
    place_[members_.back()] = place_[position];
    members_.pop_back();
    for (std::size_t i = 0; i < peaks_.size(); ++i) peaks_[i] = std::max(peaks_[i], magnitude(i));
    others.add(-hazard(position), relative(position));
    bool cancelled = members_.empty();
    for (std::size_t i = 0; i < peaks_.size(); ++i) cancelled |= magnitude(i) < 1e-4 * peaks_[i];
    if (!cancelled) return;
    const std::vector<Row> rest = members_;
    clear();
    for (const Row member : rest) add(member, others);
  }

 private:
  double hazard(std::size_t position) const {
    return data_.sample.weight(position) * std::exp(predictor_[position] - predictor_[anchor_]);
  }
  double magnitude(std::size_t i) const {
    return i == 0 ? others.total() : others.second(i - 1)[i - 1];
  }
  const double* relative(std::size_t position, std::size_t origin) {
    for (std::size_t a = 0; a < data_.columns; ++a) {
      scratch_[a] = data_.row(position)[a] - data_.row(origin)[a];
    }
    return scratch_.data();
  }

  const CoxData& data_;
  const std::vector<double>& predictor_;
  std::vector<double> scratch_;
  std::size_t anchor_ = 0;
  bool empty_ = true;
  // With entry only.
  std::vector<double> peaks_;
  std::vector<Row> members_;
  std::vector<Row> place_;
};

// Calls visit(j, how many it stands for), to sum over j = 1, 2, ... `count` a smooth function whose
// only pole is at -offset. Far from there, Gauss's rule for three of the whole numbers is exact to
// rounding, so that a billion tied events take a few thousand terms.
template <class Visit>
void sum_up_to(double count, double offset, const Visit& visit) {
  for (double first = 1; first <= count;) {
    const double length = std::min(std::floor((first + offset) / 128), count - first + 1);
    if (!(length > 3)) {
      visit(first++, 1.0);
      continue;
    }
    const double middle = first + (length - 1) / 2, squared_reach = (3 * length * length - 7) / 20;
    const double outer = length * (length * length - 1) / (24 * squared_reach);
    visit(middle - std::sqrt(squared_reach), outer);
    visit(middle, length - 2 * outer);
    visit(middle + std::sqrt(squared_reach), outer);
    first += length;
  }
}

// Sums over the denominators d of the rows that fail at one time, each times their mean weight.
// Efron's j-th denominator keeps a share f = j / count of those rows; Breslow's keeps all.
struct Denominators {
  Denominators(const CoxRiskSet& set, double count, double weight, bool efron) {
    const double terms = efron ? count : 1;
    const double offset =
        std::max(terms * set.others.total() * reciprocal(set.failing.total()), 0.0);
    sum_up_to(terms, offset, [&](double j, double times) {
      const double share = j / terms, each = times * weight / terms;
      const double inverse = 1 / (set.others.total() + share * set.failing.total());
      logs -= each * std::log(inverse);
      plain += each * inverse;
      shared += each * share * inverse;
      plain_plain += each * inverse * inverse;
      mixed += each * share * inverse * inverse;
      shared_shared += each * share * share * inverse * inverse;
    });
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
      if (!is_entry(sample.marks[p])) return;
      set.expect_removal(data.other_end[std::min(p + kLookAhead / 2, rows.end - 1)]);
      set.remove(data.other_end[p]);
    });
    double count = 0;
    for_each_row([&](std::size_t p) {
      poll();
      if (is_entry(sample.marks[p]) || data.leaves_first(p)) return;
      set.add(p, data.fails(p) ? set.failing : set.others);
      count += data.fails(p) * sample.copies(p);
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
