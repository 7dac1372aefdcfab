#include "cox/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/sum.hpp"

namespace concordant {
namespace {

// Sums of r, r x and r x x' over some rows, where r is the relative hazard.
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
    std::fill(other.sums_.begin(), other.sums_.end(), 0);
  }

  double total() const { return sums_[0]; }
  const double* first() const { return sums_.data() + 1; }
  const double* second(std::size_t a) const { return first() + columns_ + a * (a + 1) / 2; }

 private:
  std::size_t columns_;
  std::vector<double> sums_;
};

// Subtracts the denominators of `count` events at one time, and returns their logarithms' sum.
// Efron's k-th denominator keeps a share f = 1 - k / count of the events; Breslow's keeps all.
double subtract_risk_set(const HazardSums& others, const HazardSums& events, std::size_t count,
                         bool efron, Likelihood& out) {
  double logs = 0;
  double plain = 0, shared = 0;                          // Sums of 1 / d and f / d.
  double plain_plain = 0, mixed = 0, shared_shared = 0;  // Sums of their products.
  for (std::size_t k = 0; k < count; ++k) {
    const double share = efron ? static_cast<double>(count - k) / static_cast<double>(count) : 1;
    const double inverse = 1 / (others.total() + share * events.total());
    logs -= std::log(inverse);
    plain += inverse;
    shared += share * inverse;
    plain_plain += inverse * inverse;
    mixed += share * inverse * inverse;
    shared_shared += share * share * inverse * inverse;
  }
  const std::size_t columns = out.gradient.size();
  const double* o = others.first();
  const double* e = events.first();
  for (std::size_t a = 0; a < columns; ++a) {
    out.gradient[a] -= plain * o[a] + shared * e[a];
    out.magnitude[a] += plain * others.second(a)[a] + shared * events.second(a)[a];
    const double by_others = plain_plain * o[a] + mixed * e[a];
    const double by_events = mixed * o[a] + shared_shared * e[a];
    for (std::size_t b = 0; b <= a; ++b) {
      out.information[a * columns + b] += plain * others.second(a)[b] +
                                          shared * events.second(a)[b] - by_others * o[b] -
                                          by_events * e[b];
    }
  }
  return logs;
}

}  // namespace

std::vector<double> CoxData::predict(std::span<const double> coefficients) const {
  std::vector<double> predictor(marks.size());
  for (std::size_t i = 0; i < predictor.size(); ++i) {
    predictor[i] = std::inner_product(coefficients.begin(), coefficients.end(), row(i), 0.0);
  }
  return predictor;
}

Likelihood evaluate(const CoxData& data, std::span<const double> coefficients, Workers& workers) {
  const std::size_t p = data.columns;
  const std::vector<double> predictor = data.predict(coefficients);
  Likelihood out{0, std::vector<double>(p), std::vector<double>(p * p), std::vector<double>(p)};
  HazardSums others(p), events(p);
  Sum log;
  std::size_t count = 0;
  // Hazards and covariates are taken relative to the highest-risk row so far. Then no risk set
  // overflows or vanishes, and one that a single row dominates keeps its precision.
  std::size_t anchor = predictor.size() - 1;
  std::vector<double> scratch(p);
  const auto relative = [&](std::size_t row, std::size_t origin) {
    for (std::size_t a = 0; a < p; ++a) scratch[a] = data.row(row)[a] - data.row(origin)[a];
    return scratch.data();
  };
  for (std::size_t i = predictor.size(); i-- > 0;) {
    if (i % 1024 == 0) workers.poll();
    if (predictor[i] > predictor[anchor]) {
      for (HazardSums* sums : {&others, &events}) {
        sums->move(std::exp(predictor[anchor] - predictor[i]), relative(anchor, i));
      }
      anchor = i;
    }
    const bool event = data.marks[i] & kEvent;
    (event ? events : others).add(std::exp(predictor[i] - predictor[anchor]), relative(i, anchor));
    count += event;
    if (!event || !(data.marks[i] & kNewValue)) continue;

    for (std::size_t row = i; row < i + count; ++row) {
      log += predictor[row] - predictor[anchor];
      const double* x = relative(row, anchor);
      for (std::size_t a = 0; a < p; ++a) out.gradient[a] += x[a];
    }
    log += -subtract_risk_set(others, events, count, data.efron, out);
    others.take_from(events);
    count = 0;
  }
  out.log = log.value();
  return out;
}

}  // namespace concordant
