#include "calibration/distance_intervals.hpp"

#include <numbers>

#include "inference/distributions.hpp"

namespace concordant {
namespace {

constexpr std::size_t kDirections = 200;
using Sizes = std::array<double, kDistances>;

// Spread evenly over a circle or a sphere, by the golden angle.
Coefficients direction(std::size_t k, std::size_t width) {
  const double turn = static_cast<double>(k) * std::numbers::pi * (3 - std::sqrt(5.0));
  const double height = width < 3 ? 0 : static_cast<double>(2 * k + 1) / kDirections - 1;
  const double radius = std::sqrt(1 - height * height);
  return {radius * std::cos(turn), radius * std::sin(turn), height};
}

// Cholesky's. A coefficient that the earlier ones fix gets an error of next to nothing.
SquareMatrix root_of(const SquareMatrix& covariance, std::size_t width) {
  SquareMatrix root{};
  for (std::size_t a = 0; a < width; ++a) {
    const double left = covariance[a][a] - dot(root[a], root[a]);
    const bool is_free = left > 1e-14 * covariance[a][a];
    root[a][a] = is_free ? std::sqrt(left) : 1e-15;
    for (std::size_t b = a + 1; b < width && is_free; ++b)
      root[b][a] = (covariance[b][a] - dot(root[b], root[a])) / root[a][a];
  }
  return root;
}

// The sizes of curves' departures over the sketch and the points.
class Departures {
 public:
  explicit Departures(const CurveRecord& curve) {
    const Basis basis(curve.width, curve.knots);
    for (const Level level : curve.sketch) {
      if (level.share == 0) break;
      links_.push_back(to_link(level.predicted));
      design_.push_back(basis(links_.back()));
      shares_.push_back(level.share);
    }
    diagonal_ = links_;
    to_hazards(diagonal_.data(), links_.size());
    to_risks(diagonal_.data(), links_.size());
    for (const RiskGroup& point : curve.points) shares_.push_back(point.share);
    distances_.resize(shares_.size());
  }

  void set_point(std::size_t point, double distance) {
    distances_[links_.size() + point] = shares_[links_.size() + point] > 0 ? distance : 0;
  }

  void set_curve(const Coefficients& coefficients) {
    vectorised([&, values = distances_.data(), size = links_.size()] {
      for (std::size_t i = 0; i < size; ++i) values[i] = links_[i] + dot(coefficients, design_[i]);
      to_hazards(values, size);
      to_risks(values, size);
      for (std::size_t i = 0; i < size; ++i) values[i] = std::abs(values[i] - diagonal_[i]);
    });
  }

  // Moves each of the sizes to the current curve's, if that is greater, or else if it is less.
  void stretch(Sizes& sizes, bool upwards) const {
    double mean = 0, within[2] = {};
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      mean += shares_[i] * distances_[i];
      for (std::size_t q = 0; q < 2; ++q) within[q] += shares_[i] * (distances_[i] <= sizes[q + 1]);
    }
    sizes[0] = upwards ? std::max(sizes[0], mean) : std::min(sizes[0], mean);
    for (std::size_t q = 0; q < 2; ++q) {
      const double level = kDistanceQuantiles[q] - 1e-9;
      if ((within[q] < level) == upwards) sizes[q + 1] = quantile(level);
    }
  }

 private:
  double quantile(double level) const {
    std::vector<std::pair<double, double>> sorted;
    for (std::size_t i = 0; i < shares_.size(); ++i) sorted.emplace_back(distances_[i], shares_[i]);
    std::sort(sorted.begin(), sorted.end());
    auto each = sorted.begin();
    for (double below = each->second; below < level && each + 1 < sorted.end();)
      below += (++each)->second;
    return each->first;
  }

  std::vector<double> links_, diagonal_, shares_, distances_;
  std::vector<Coefficients> design_;
};

struct Confidence {
  double tail;     // The chance of missing on one side.
  double normal;   // The normal limit for that.
  double student;  // This curve's own limit.
};

// The fits that the data do not rule out.
class Region {
 public:
  Region(const CurveRecord& curve, Confidence confidence)
      : width_(curve.width), centre_(curve.coefficients), root_(root_of(curve.covariance, width_)) {
    for (Coefficients& line : root_) {
      for (double& each : line) each *= confidence.student / confidence.normal;
    }
    for (std::size_t a = 0; a < width_; ++a)
      effect_[a] = (centre_[a] - dot(root_[a], effect_)) / root_[a][a];
    size_ = std::sqrt(dot(effect_, effect_));
    // The way towards the diagonal is longer than z, as noise lies in every coefficient.
    const double freedom = static_cast<double>(width_);
    least_size_ = size_ > 100 ? size_ - confidence.normal
                  : size_ == 0
                      ? 0
                      : std::sqrt(noncentrality(size_ * size_, freedom, 1 - confidence.tail));
  }

  bool holds_diagonal() const { return least_size_ == 0; }
  double way_to_diagonal() const { return size_ - least_size_; }

  // Calls visit(coefficients) all round, at this many standard errors from the fit.
  template <class Visit>
  void for_each_edge(double errors, const Visit& visit) const {
    static const auto kAround = [] {
      std::array<std::array<Coefficients, kDirections>, 2> all;
      for (std::size_t k = 0; k < 2 * kDirections; ++k)
        all[k % 2][k / 2] = direction(k / 2, 2 + k % 2);
      return all;
    }();
    const auto step = [&](const Coefficients& towards, double length) {
      Coefficients moved = centre_;
      for (std::size_t a = 0; a < width_; ++a) moved[a] += length * dot(root_[a], towards);
      visit(moved);
    };
    step(effect_, -errors * reciprocal(size_));
    if (width_ == 0) return;
    for (const Coefficients& each : kAround[width_ == 3]) step(each, errors);
  }

 private:
  std::size_t width_;
  Coefficients centre_, effect_{};
  SquareMatrix root_;
  double size_, least_size_;
};

}  // namespace

CurveRecord record_of(const ObservedCurve& curve) {
  CurveRecord record;
  std::copy(curve.sketch.begin(), curve.sketch.end(), record.sketch.begin());
  for (std::size_t k = 0; k < curve.points.size(); ++k) record.points[k] = curve.points[k].group;
  if (!curve.fit) return record;
  record.width = static_cast<std::int64_t>(curve.fit->model.basis.width());
  record.knots = curve.fit->model.basis.knots();
  record.coefficients = curve.fit->model.coefficients;
  record.covariance = curve.fit->covariance;
  return record;
}

std::array<Interval, kDistances> distance_intervals(const CurveRecord& curve,
                                                    const Measured* distances, EffectiveSize size,
                                                    Intervals intervals) {
  const double limit = intervals.of({0, 1, size}, IntervalRule::kUnbounded).high;
  const Confidence confidence{intervals.tails() / 2, intervals.normal(), limit};
  std::array<Interval, kDistances> found;
  const bool is_unknown = std::isnan(distances->estimate + confidence.student);
  found.fill(is_unknown ? Interval{kNaN, kNaN} : Interval{0, 1});
  if (is_unknown || std::isinf(confidence.student)) return found;

  Departures departures(curve);
  const Region region(curve, confidence);
  const auto set_points = [&](const auto& distance) {
    for (std::size_t k = 0; k < kMostPoints; ++k) {
      const RiskGroup point = curve.points[k];
      departures.set_point(
          k, distance(point, wilson(point.observed, point.trials, confidence.normal)));
    }
  };
  const auto stretching = [&](Sizes& sizes, bool upwards) {
    return [&departures, &sizes, upwards](const Coefficients& coefficients) {
      departures.set_curve(coefficients);
      departures.stretch(sizes, upwards);
    };
  };
  Sizes fitted{}, least{1, 1, 1}, most{};
  set_points([](RiskGroup point, Interval) { return std::abs(point.observed - point.predicted); });
  stretching(fitted, true)(curve.coefficients);
  set_points([](RiskGroup point, Interval ends) {
    return std::max({ends.low - point.predicted, point.predicted - ends.high, 0.0});
  });
  if (region.holds_diagonal()) {
    stretching(least, false)({});
  } else {
    region.for_each_edge(region.way_to_diagonal(), stretching(least, false));
  }
  set_points([](RiskGroup point, Interval ends) {
    return std::max(point.predicted - ends.low, ends.high - point.predicted);
  });
  region.for_each_edge(confidence.normal, stretching(most, true));

  // The sketch is rough, so it gives only how far each size moves.
  for (std::size_t d = 0; d < kDistances; ++d) {
    const double estimate = distances[d].estimate;
    const double drawn = confidence.student * distances[d].error_of_predictions;
    const double down = estimate * std::max(1 - least[d] * reciprocal(fitted[d]), 0.0);
    found[d] = {std::max(estimate - std::hypot(down, drawn), 0.0),
                std::min(estimate + std::hypot(std::max(most[d] - fitted[d], 0.0), drawn), 1.0)};
  }
  return found;
}

}  // namespace concordant
