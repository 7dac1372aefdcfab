#include "calibration/risk_regression.hpp"

#include <cstring>

#include "base/matrix.hpp"
#include "base/vector.hpp"

namespace concordant {
namespace {

using Point = RiskRegression::Point;

constexpr int kMaxSteps = 300;
constexpr int kMaxHalvings = 60;
// The most that a last step may move any row's link. Newton's own leaves an error of its square,
// so with many rows the covariance is taken before a larger one.
constexpr double kSettled = 1e-8, kSettledForMany = 1e-5;
constexpr double kExplained = 1e-10;  // A pivot this small, relative to its variance, is rounding.
constexpr std::size_t kFewPoints = 256, kManyPoints = 8192;
constexpr double kMergedWidth = 0.05, kMergedWidthForMany = 0.002;  // In links.

// Some points, by field. What lies past the last has no weight.
struct Batch {
  double weight[kBatch], outcome[kBatch], x[kWidest][kBatch];
  double link[kBatch];  // The fitted one.
  // A point's loss, how fast that falls as the link rises, and how fast the fall slows.
  double loss[kBatch], fall[kBatch], curvature[kBatch];
};

CONCORDANT_INLINE void find_binomial_losses(Batch& b, std::size_t size) {
  double hazard[kBatch], risk[kBatch], log_risk[kBatch];
  std::copy_n(b.link, size, hazard);
  to_hazards(hazard, size);
  std::size_t cases = 0;
  for (std::size_t i = 0; i < size; ++i) {
    b.loss[i] = b.curvature[i] = (1 - b.outcome[i]) * hazard[i];
    b.fall[i] = -b.loss[i];
    cases += b.outcome[i] > 0;
  }
  if (cases == 0) return;
  std::copy_n(hazard, size, risk);
  to_risks(risk, size);
  std::copy_n(risk, size, log_risk);
  take_logs(log_risk, size);
  for (std::size_t i = 0; i < size; ++i) {
    const double per_risk = hazard[i] / risk[i], fall = per_risk * (1 - risk[i]);
    b.loss[i] -= b.outcome[i] * (b.link[i] < -40 ? b.link[i] : log_risk[i]);
    b.fall[i] += b.outcome[i] * fall;
    b.curvature[i] += b.outcome[i] * fall * (per_risk - 1);
  }
}

// The curvature is Gauss and Newton's.
CONCORDANT_INLINE void find_squared_losses(Batch& b, std::size_t size) {
  double hazard[kBatch], risk[kBatch];
  std::copy_n(b.link, size, hazard);
  to_hazards(hazard, size);
  std::copy_n(hazard, size, risk);
  to_risks(risk, size);
  for (std::size_t i = 0; i < size; ++i) {
    const double residual = b.outcome[i] - risk[i], slope = hazard[i] * (1 - risk[i]);
    b.loss[i] = residual * residual / 2;
    b.fall[i] = residual * slope;
    b.curvature[i] = slope * slope;
  }
}

struct Totals {
  double loss = 0;
  Coefficients fall{};
  SquareMatrix curvature{};  // Only the lower triangle is filled in.

  Totals& operator+=(const Totals& other) {
    loss += other.loss;
    for (std::size_t a = 0; a < kWidest; ++a) {
      fall[a] += other.fall[a];
      for (std::size_t b = 0; b <= a; ++b) curvature[a][b] += other.curvature[a][b];
    }
    return *this;
  }
};

// `size` is a whole number of vectors.
CONCORDANT_INLINE Totals add_up(const Batch& b, std::size_t size) {
  constexpr std::size_t kLanes = Simd<double>::kLanes;
  Simd<double>::Vector loss{}, fall[kWidest] = {}, curvature[kWidest][kWidest] = {};
  for (std::size_t i = 0; i < size; i += kLanes) {
    Simd<double>::Vector weight, own_loss, own_fall, own_curvature, x[kWidest];
    const auto load = [i](auto& vector, const double* from) {
      std::memcpy(&vector, from + i, sizeof vector);
    };
    load(weight, b.weight);
    load(own_loss, b.loss);
    load(own_fall, b.fall);
    load(own_curvature, b.curvature);
    loss += weight * own_loss;
    for (std::size_t a = 0; a < kWidest; ++a) {
      load(x[a], b.x[a]);
      fall[a] += weight * own_fall * x[a];
      for (std::size_t c = 0; c <= a; ++c) curvature[a][c] += weight * own_curvature * x[a] * x[c];
    }
  }
  const auto sum = [](const auto& vector) {
    double lanes[kLanes];
    std::memcpy(lanes, &vector, sizeof lanes);
    return std::accumulate(lanes, lanes + kLanes, 0.0);
  };
  Totals totals{.loss = sum(loss)};
  for (std::size_t a = 0; a < kWidest; ++a) {
    totals.fall[a] = sum(fall[a]);
    for (std::size_t c = 0; c <= a; ++c) totals.curvature[a][c] = sum(curvature[a][c]);
  }
  return totals;
}

class Newton {
 public:
  Newton(std::span<const Point> points, bool is_binomial, const Basis& basis,
         std::array<double, 2> ends, Workers& workers)
      : points_(points),
        is_binomial_(is_binomial),
        basis_(basis),
        ends_{basis(ends[0]), basis(ends[1])},
        falls_(points.size()),
        workers_(workers) {}

  // A flat line through the mean outcome, or without a slope the shift that matches that mean.
  Coefficients guess() const {
    double outcomes = 0, predicted = 0, size = 0;
    for (const auto [link, weight, outcome] : points_) {
      outcomes += weight * outcome;
      predicted += basis_.width() == 1 ? weight * std::exp(link) : 0;
      size += weight;
    }
    const double mean = to_link(std::clamp(outcomes / size, 1e-9, 1 - 1e-9));
    if (basis_.width() == 1) return {mean - std::log(predicted / size), 0, 0};
    return {mean - basis_.knots()[1], -1, 0};
  }

  std::optional<Coefficients> solve(Coefficients coefficients, double settled = kSettled) {
    Totals at = evaluate(coefficients);
    for (int count = 0; count < kMaxSteps && invert(at.curvature); ++count) {
      const Coefficients step = times_inverse(at.fall);
      if (largest_move(step) < settled) return plus(coefficients, step);
      if (!descend(step, coefficients, at)) break;
    }
    return {};
  }

  // A point's effect on the coefficients that have just been solved for.
  Coefficients influence(std::size_t i) const {
    Coefficients score = basis_(points_[i].link);
    for (double& each : score) each *= falls_[i];
    return times_inverse(score);
  }

 private:
  static Coefficients plus(const Coefficients& a, const Coefficients& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }

  Coefficients times_inverse(const Coefficients& x) const {
    return {dot(inverse_[0], x), dot(inverse_[1], x), dot(inverse_[2], x)};
  }

  double largest_move(const Coefficients& step) const {
    double move = 0;
    for (std::size_t a = 0; a < kWidest; ++a) {
      move += std::abs(step[a]) * std::max(std::abs(ends_[0][a]), std::abs(ends_[1][a]));
    }
    return move;
  }

  bool invert(const SquareMatrix& curvature) {
    const std::size_t width = basis_.width();
    std::vector<double> matrix, floors;
    for (std::size_t a = 0; a < width; ++a) {
      matrix.insert(matrix.end(), curvature[a].begin(), curvature[a].begin() + width);
      floors.push_back(kExplained * curvature[a][a]);
    }
    Cholesky factor(std::move(matrix), floors, workers_);
    if (!factor.complete()) return false;
    const std::vector<double> inverse = factor.inverse(workers_);
    for (std::size_t a = 0; a < width; ++a)
      std::copy_n(&inverse[a * width], width, inverse_[a].begin());
    return true;
  }

  Totals evaluate(const Coefficients& coefficients) const {
    return sum_over_chunks<Totals>({0, points_.size()}, workers_, [&](Range chunk) {
      Totals totals;
      for_each_batch(chunk, [&](std::size_t begin, std::size_t size) {
        vectorised([&] { totals += evaluate(coefficients, begin, size); });
      });
      return totals;
    });
  }

  CONCORDANT_INLINE Totals evaluate(const Coefficients coefficients, std::size_t begin,
                                    std::size_t size) const {
    constexpr std::size_t kLanes = Simd<double>::kLanes;
    const std::size_t padded = (size + kLanes - 1) / kLanes * kLanes;
    const Basis basis = basis_;
    Batch b;
    for (std::size_t i = 0; i < padded; ++i) {
      const Point& point = points_[begin + std::min(i, size - 1)];
      b.link[i] = point.link;
      b.weight[i] = i < size ? point.weight : 0;
      b.outcome[i] = point.outcome;
    }
    for (std::size_t i = 0; i < padded; ++i) {
      const Coefficients x = basis(b.link[i]);
      for (std::size_t a = 0; a < kWidest; ++a) b.x[a][i] = x[a];
      b.link[i] += dot(coefficients, x);
    }
    if (is_binomial_) {
      find_binomial_losses(b, padded);
    } else {
      find_squared_losses(b, padded);
    }
    double* falls = &falls_[begin];
    for (std::size_t i = 0; i < size; ++i) falls[i] = b.weight[i] * b.fall[i];
    return add_up(b, padded);
  }

  // Takes the step, halved while the loss grows by more than rounding or it overshoots by much.
  bool descend(Coefficients step, Coefficients& coefficients, Totals& at) const {
    for (int halving = 0; halving < kMaxHalvings; ++halving) {
      const Totals there = evaluate(plus(coefficients, step));
      if (there.loss <= at.loss * (1 + 1e-12) && dot(step, there.fall) > -dot(step, at.fall) / 2) {
        coefficients = plus(coefficients, step);
        at = there;
        return true;
      }
      for (double& each : step) each /= 2;
    }
    return false;
  }

  std::span<const Point> points_;
  bool is_binomial_;
  Basis basis_;
  std::array<Coefficients, 2> ends_;
  SquareMatrix inverse_{};
  Buffer<double> falls_;  // By point and weighted, from the last evaluation.
  Workers& workers_;
};

}  // namespace

RiskRegression::RiskRegression(const RankedRisks& rows, Range some, const double* links,
                               Workers& workers)
    : rows_(rows), is_binomial_(true), ends_{links[0], links[some.size() - 1]} {
  // The controls come first and then the cases, so that the loss need not guess which is next.
  const std::vector<Range> chunks = split_rows(some);
  std::vector<std::array<std::size_t, 2>> next(chunks.size());
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    std::size_t controls = 0, cases = 0;
    for (auto [i, end] = chunks[chunk]; i < end; ++i) {
      controls += rows.role(i).as_control() > 0;
      cases += rows.role(i).as_case() > 0;
    }
    next[chunk] = {controls, cases};
  });
  std::size_t size = 0;
  for (const bool is_case : {false, true}) {
    for (auto& slots : next) size += std::exchange(slots[is_case], size);
  }
  const std::size_t first_case = next[0][1];
  Point* points = (points_ = Buffer<Point>(size)).data();
  rows_of_points_ = Buffer<Row>(size);
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    auto slots = next[chunk];
    for_each_batch(chunks[chunk], [&](std::size_t begin, std::size_t count) {
      for (const bool is_case : {false, true}) {
        const auto weight = [&](std::size_t i) {
          return is_case ? rows.role(i).as_case() : rows.role(i).as_control();
        };
        Row room[kBatch];
        const auto has_role = [&](std::size_t i) { return weight(i) > 0; };
        for (const std::size_t i : rows_where(begin, count, has_role, room)) {
          rows_of_points_[slots[is_case]] = static_cast<Row>(i);
          points[slots[is_case]++] = {links[i - some.begin], weight(i), 1.0 * is_case};
        }
      }
    });
  });
  has_both_ = 0 < first_case && first_case < size;
  is_separated_ = has_both_ && (points[first_case - 1].link <= points[first_case].link ||
                                points[size - 1].link <= points[0].link);
  merge_neighbours(workers);
}

RiskRegression::RiskRegression(const RankedRisks& rows, Range some, const double* links,
                               const double* values, Workers& workers)
    : rows_(rows),
      is_binomial_(false),
      ends_{links[0], links[some.size() - 1]},
      rows_of_points_(some.size()) {
  Point* points = (points_ = Buffer<Point>(some.size())).data();
  for (std::size_t i = 0; i < some.size(); ++i) {
    rows_of_points_[i] = static_cast<Row>(some.begin + i);
    points[i] = {links[i], rows.weight(some.begin + i), values[rows.position(some.begin + i)]};
  }
  merge_neighbours(workers);
}

void RiskRegression::merge_neighbours(Workers& workers) {
  if (points_.span().size() <= kFewPoints) return;
  const std::vector<Range> chunks = split_rows(points_.span().size());
  std::vector<std::vector<Point>> parts(chunks.size());
  const double width = points_.span().size() > kManyPoints ? kMergedWidthForMany : kMergedWidth;
  workers.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
    for (auto [i, end] = chunks[chunk]; i < end;) {
      const double first = points_[i].link;
      Point sums{};
      do {
        const auto [link, weight, outcome] = points_[i];
        sums = {sums.link + weight * link, sums.weight + weight, sums.outcome + weight * outcome};
      } while (++i < end && std::abs(points_[i].link - first) < width);
      parts[chunk].push_back({sums.link / sums.weight, sums.weight, sums.outcome / sums.weight});
    }
  });
  for (const auto& part : parts) merged_.insert(merged_.end(), part.begin(), part.end());
}

std::optional<RiskFit> RiskRegression::fit(const Basis& basis, Workers& workers) const {
  if (!has_both_ || (is_separated_ && basis.width() > 1)) return {};
  Newton newton(points_.span(), is_binomial_, basis, ends_, workers);
  std::optional<Coefficients> found;
  if (!merged_.empty()) {
    Newton rough(merged_, is_binomial_, basis, ends_, workers);
    found = rough.solve(rough.guess());
    const bool are_many = is_binomial_ && points_.span().size() > kManyPoints;
    if (found) found = newton.solve(*found, are_many ? kSettledForMany : kSettled);
  }
  if (!found) found = newton.solve(newton.guess());
  if (!found) return {};
  const auto part_of = [&](std::size_t i) { return newton.influence(i); };
  return RiskFit{{basis, *found}, rows_.covariance(rows_of_points_.span(), part_of, workers)};
}

}  // namespace concordant
