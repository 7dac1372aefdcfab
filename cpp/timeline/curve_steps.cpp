#include "timeline/curve_steps.hpp"

#include <limits>
#include <vector>

#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

// Per unit of its weight, a row's influence on log S(t) is -b, and on F(t) it is a - F(t) b.
struct Effect {
  double a = 0;
  double b = 0;
};

// The infinitesimal jackknife at every time in one pass. All rows at risk drift alike, so it is
// enough to keep sums over them, weighted by their squared weights.
class Jackknife {
 public:
  Jackknife(const Timeline& sample, Range stratum, const Row* other_end)
      : sample_(sample),
        first_(stratum.begin),
        other_end_(other_end),
        drift_at_entry_(other_end ? stratum.size() : 0) {
    for (auto [p, end] = stratum; !other_end && p < end; ++p) at_risk_ += square(p);
  }

  void enter(std::size_t position) {
    drift_at_entry_[position - first_] = drift_;
    at_risk_ += square(position);
  }

  void drift(Effect step) {
    move(sums_, at_risk_.value(), step);
    sums_.a += step.a * at_risk_.value();
    sums_.b += step.b * at_risk_.value();
    drift_ = {drift_.a + step.a, drift_.b + step.b};
  }

  // The row takes a last step of its own.
  void leave(std::size_t position, Effect step) {
    const Effect start = other_end_ ? drift_at_entry_[other_end_[position] - first_] : Effect{};
    const double weight = square(position);
    const Effect of_row{weight * (drift_.a - start.a), weight * (drift_.b - start.b)};
    move(of_row, weight, step);
    sums_ = {sums_.a - of_row.a, sums_.b - of_row.b};
    at_risk_ += -weight;
  }

  double of_log_survival() const { return std::max(bb_, 0.0); }
  double of_incidence(double f) const {
    const double squares = aa_ + f * f * bb_, variance = squares - 2 * f * ab_;
    return variance > 0x1p-44 * squares ? variance : 0;  // Any less is rounding.
  }

 private:
  double square(std::size_t position) const {
    return sample_.weight(position) * sample_.weight(position) * sample_.concentration(position);
  }
  // Rows with these sums and this weight each take the step.
  void move(Effect sums, double weight, Effect step) {
    aa_ += step.a * (2 * sums.a + weight * step.a);
    ab_ += step.a * sums.b + step.b * (sums.a + weight * step.a);
    bb_ += step.b * (2 * sums.b + weight * step.b);
  }

  const Timeline& sample_;
  std::size_t first_;
  const Row* other_end_;
  std::vector<Effect> drift_at_entry_;
  Effect drift_;
  Effect sums_;
  Sum at_risk_;
  double aa_ = 0, ab_ = 0, bb_ = 0;
};

struct Point {
  double estimate;
  double variance;
  double at_risk;
  double events;
  double event_free = 0;
};

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// Who could make a Kaplan-Meier curve fall at one time, who does, and who is left.
struct Fall {
  Fall(const RiskSet& set, bool reverse)
      : exposed(reverse ? set.survivors : set.at_risk),
        fallen(reverse ? set.censored : set.all_events()),
        left(reverse ? set.remaining : set.survivors) {}
  double factor() const { return exposed > 0 ? left / exposed : 1; }

  double exposed, fallen, left;
};

auto greenwood(bool reverse) {
  return [=, survival = 1.0, variance = 0.0](const RiskSet& set) mutable {
    const Fall fall(set, reverse);
    survival *= fall.factor();
    variance += fall.fallen * reciprocal(fall.exposed * fall.left);
    return Point{survival, survival > 0 ? variance : kUndefined, fall.exposed, fall.fallen};
  };
}

auto weighted_kaplan_meier(const Timeline& sample, Jackknife& jackknife, bool reverse) {
  return [&, reverse, survival = 1.0](const RiskSet& set) mutable {
    const Fall fall(set, reverse);
    const auto [begin, end] = set.positions;
    survival *= fall.fallen > 0 ? fall.factor() : 1;
    for (std::size_t p = begin; reverse && p < end; ++p) {
      if (!is_censored(sample.marks[p])) jackknife.leave(p, {});
    }
    const double jump = fall.fallen > 0 ? reciprocal(fall.left) : 0;
    jackknife.drift({0, -jump * fall.fallen * reciprocal(fall.exposed)});
    for (std::size_t p = begin; p < end; ++p) {
      const Mark mark = sample.marks[p];
      if (is_entry(mark)) {
        jackknife.enter(p);
      } else if (!reverse || is_censored(mark)) {
        jackknife.leave(p, {0, is_censored(mark) == reverse ? jump : 0});
      }
    }
    const double variance = survival > 0 ? jackknife.of_log_survival() : kUndefined;
    return Point{survival, variance, fall.exposed, fall.fallen};
  };
}

auto aalen_johansen(const Timeline& sample, Jackknife& jackknife) {
  return [&, survival = 1.0, incidence = 0.0](const RiskSet& set) mutable {
    const double per_weight = reciprocal(set.at_risk);
    const double mass = survival * per_weight;
    incidence += mass * set.events;
    survival *= set.all_events() > 0 ? set.survivors * per_weight : 1;
    const double jump = set.all_events() > 0 ? reciprocal(set.survivors) : 0;
    const double drift = -jump * set.all_events() * per_weight;
    jackknife.drift({incidence * drift - mass * set.events * per_weight, drift});
    for (std::size_t p = set.positions.begin; p < set.positions.end; ++p) {
      const Mark mark = sample.marks[p];
      if (is_entry(mark)) {
        jackknife.enter(p);
      } else {
        const double of_exit = jump * !is_censored(mark);
        jackknife.leave(p, {mass * is_event(mark) + incidence * of_exit, of_exit});
      }
    }
    return Point{std::min(incidence, 1.0), jackknife.of_incidence(incidence), set.at_risk,
                 set.events, survival};
  };
}

template <class Step>
CurveEnd tabulate(const Timeline& sample, Range stratum, double weight_scale, CurveTable out,
                  Step step) {
  const std::uint64_t* time = sample.time;
  Emptying emptying(stratum);
  std::size_t step_index = 0;
  for_each_risk_set(sample, stratum, [&](const RiskSet& set) {
    const Point point = step(set);
    out.time[step_index] = time[set.positions.begin];
    out.estimate[step_index] = point.estimate;
    out.variance[step_index] = point.variance;
    out.at_risk[step_index] = weight_scale * point.at_risk;
    out.events[step_index] = weight_scale * point.events;
    out.censored[step_index] = weight_scale * set.censored;
    if (out.event_free) out.event_free[step_index] = point.event_free;
    if (!sample.has_entry()) {
      ++step_index;
      return;
    }
    emptying.see(set);
    step_index += !std::all_of(sample.marks + set.positions.begin, sample.marks + set.positions.end,
                               is_entry);
  });
  return {step_index, emptying.position()};
}

}  // namespace

std::size_t count_distinct(std::span<const Mark> marks) {
  Row count = 0;
  for (const Mark mark : marks) count += (mark & kNewValue) != 0;
  return count;
}

CurveEnd fill_curve(const Timeline& sample, Range stratum, const Row* other_end, CurveKind kind,
                    double weight_scale, CurveTable out) {
  const auto run = [&](auto step) { return tabulate(sample, stratum, weight_scale, out, step); };
  const bool reverse = kind == CurveKind::kCensoring;
  if (kind != CurveKind::kIncidence && !sample.has_sampling_weights())
    return run(greenwood(reverse));
  Jackknife jackknife(sample, stratum, other_end);
  if (kind == CurveKind::kIncidence) return run(aalen_johansen(sample, jackknife));
  return run(weighted_kaplan_meier(sample, jackknife, reverse));
}

}  // namespace concordant
