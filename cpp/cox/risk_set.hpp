// Sums over the rows at risk, as time runs backwards.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "cox/data.hpp"

namespace concordant {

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

}  // namespace concordant
