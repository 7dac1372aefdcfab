#include "calibration/calibration.hpp"

#include "calibration/guide.hpp"
#include "calibration/observed_over_expected.hpp"

namespace concordant {
namespace {

constexpr double kKnots[] = {0.1, 0.5, 0.9};
constexpr std::size_t kFewValues = kMostPoints - 2;  // So many need no model, beside 0 and 1.
constexpr std::size_t kGrid = kMostLevels;
constexpr std::size_t kSketch = 128;
constexpr double kNearlyAll = 0.995;

// The first `most` runs of equal risks.
std::vector<Range> find_levels(const RankedRisks& rows, Range some, std::size_t most) {
  std::vector<Range> levels;
  for (std::size_t first = some.begin; first < some.end && levels.size() < most;) {
    const std::size_t end =
        std::clamp(rows.first_above_risk(rows.risk(first)), first + 1, some.end);
    levels.push_back({std::exchange(first, end), end});
  }
  return levels;
}

// The predictions between 0 and 1, which alone can take part in a fit.
struct Inner {
  Inner(const RankedRisks& ranked, Workers& workers) {
    rows.begin = ranked.first_above_risk(0);
    rows.end = std::max(rows.begin, ranked.first_above_risk(std::nextafter(1.0, 0.0)));
    levels = find_levels(ranked, rows, kGrid + 1);
    links = Buffer<double>(rows.size());
    for_each_chunk(rows, workers, [&](Range chunk) {
      for_each_batch(chunk, [&](std::size_t begin, std::size_t size) {
        double* batch = &links[begin - rows.begin];
        for (std::size_t i = 0; i < size; ++i) batch[i] = ranked.risk(begin + i);
        vectorised([=] { to_links(batch, size); });
      });
    });
  }

  bool has_all_levels() const { return levels.size() <= kGrid; }

  Range rows;
  std::vector<Range> levels;
  Buffer<double> links;
};

std::array<double, 3> place_knots(const RankedRisks& rows, const Inner& inner) {
  std::array<double, 3> knots;
  for (std::size_t k = 0; k < 3; ++k) {
    const auto link_at = [&](std::size_t i) { return inner.links[i - inner.rows.begin]; };
    knots[k] = rows.ranking().quantile(kKnots[k], inner.rows, link_at);
  }
  if (knots[0] < knots[1] && knots[1] < knots[2]) return knots;
  // Where most rows share a value, knots would coincide.
  std::vector<double> distinct;
  std::unique_copy(inner.links.span().begin(), inner.links.span().end(),
                   std::back_inserter(distinct));
  const Ranking<double> ranking(distinct, nullptr);
  for (std::size_t k = 0; k < 3; ++k) {
    knots[k] = ranking.quantile(kKnots[k], {0, distinct.size()},
                                [&](std::size_t i) { return distinct[i]; });
  }
  return knots;
}

using FitModel = std::function<std::optional<RiskFit>(const Basis&, bool is_curve)>;

void fit_models(const RankedRisks& rows, const Inner& inner, const FitModel& fit,
                ObservedCurve& curve, CalibrationRecord& found) {
  const std::array<double, 3> knots = place_knots(rows, inner);
  const std::size_t values = inner.levels.size();
  for (std::size_t a = 0; a < std::min<std::size_t>(values, 2); ++a) {
    if (const auto line = fit({a + 1, knots}, false)) {
      found.measures[a] = {static_cast<double>(a) + line->model.coefficients[a],
                           std::sqrt(line->covariance[a][a])};
    }
  }
  if (values > 1) curve.fit = fit({std::min(values, kWidest), knots}, true);
  if (curve.fit || values <= kFewValues) return;
  curve.fit = fit({2, knots}, true);
  found.lacks_spline = curve.fit.has_value();
}

std::vector<Level> sketch_of(const RankedRisks& rows, const Inner& inner) {
  const Ranking<double>& ranking = rows.ranking();
  std::vector<Level> sketch;
  for (const Range each : inner.has_all_levels() ? inner.levels : ranking.equal_groups(kSketch)) {
    const Range level{std::max(each.begin, inner.rows.begin), std::min(each.end, inner.rows.end)};
    if (level.begin >= level.end) continue;
    sketch.push_back(
        {rows.risk(ranking.row_at(0.5, level)), ranking.weight(level) / ranking.total()});
  }
  return sketch;
}

// Fine both where predictions crowd and where they are sparse.
std::vector<double> grid_of(const RankedRisks& rows, const Inner& inner) {
  std::vector<double> grid{rows.risk(0), rows.risk(rows.size() - 1)};
  if (inner.has_all_levels()) {
    for (const Range level : inner.levels) grid.push_back(rows.risk(level.begin));
  } else {
    const double least = rows.risk(inner.rows.begin), most = rows.risk(inner.rows.end - 1);
    for (std::size_t k = 0; k < kGrid / 2; ++k) {
      const double share = static_cast<double>(k) / (kGrid / 2 - 1);
      grid.push_back(std::lerp(least, most, share));
      grid.push_back(rows.risk(rows.ranking().row_at(share, inner.rows)));
    }
  }
  std::sort(grid.begin(), grid.end());
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  return grid;
}

void describe_predictions(const RankedRisks& rows, const Inner& inner, CalibrationRecord& found) {
  const Ranking<double>& ranking = rows.ranking();
  const auto add_certain = [&](std::size_t i, bool is_wrong) {
    const auto copies = static_cast<std::int64_t>(rows.copies(i));
    found.n_certain += copies;
    found.n_wrong += copies * is_wrong;
  };
  for (std::size_t i = 0; i < inner.rows.begin; ++i) add_certain(i, rows.role(i).as_case() > 0);
  for (std::size_t i = inner.rows.end; i < rows.size(); ++i)
    add_certain(i, rows.role(i).as_control() > 0);

  const std::vector<double> grid = grid_of(rows, inner);
  found.grid_size = std::copy(grid.begin(), grid.end(), found.grid.begin()) - found.grid.begin();
  if (const double most = rows.risk(ranking.row_at(kNearlyAll, rows.all())); most > 0)
    found.reach = most;
  const std::size_t bars = found.histogram.size();
  for (std::size_t bar = 0, first = 0; bar < bars; ++bar) {
    const double share = static_cast<double>(bar + 1) / static_cast<double>(bars);
    const std::size_t end = rows.first_above_risk(found.reach * share);
    found.histogram[bar] = ranking.weight({std::exchange(first, end), end}) / ranking.total();
  }
}

void observe_tenths(const RankedRisks& rows, const Guide* guide, CalibrationRecord& found,
                    Workers& workers) {
  std::vector<ObservedGroup> tenths;
  for (const Range tenth : rows.ranking().equal_groups(found.tenths.size()))
    tenths.push_back(observe_group(rows, tenth, workers));
  if (guide) guide->observe(tenths, workers);
  found.expected = 0;
  for (std::size_t k = 0; k < tenths.size(); ++k) {
    found.tenths[k] = tenths[k].group;
    found.expected += found.tenths[k].share * found.tenths[k].predicted;
  }
}

// Where no model is fitted, the rows that share a prediction speak for themselves.
void observe_points(const RankedRisks& rows, const Inner& inner, const Guide* guide,
                    ObservedCurve& curve, Workers& workers) {
  std::vector<Range> alone{{0, inner.rows.begin}, {inner.rows.end, rows.size()}};
  if (!curve.fit && inner.levels.size() <= kFewValues)
    alone.insert(alone.begin() + 1, inner.levels.begin(), inner.levels.end());
  for (const Range each : alone) {
    if (each.size() > 0) curve.points.push_back(observe_group(rows, each, workers));
  }
  if (guide) guide->observe(curve.points, workers);
  for (auto& [of_point, group] : curve.points) {
    const bool is_certain = group.predicted == 0 || group.predicted == 1;
    if (is_certain && std::isnan(group.observed))
      group.observed = group.predicted;  // Not yet wrong.
  }
}

CalibrationRecord calibrate(const RankedRisks& rows, const std::optional<GuideRows>& for_guide,
                            Workers& workers) {
  const Inner inner(rows, workers);
  const bool has_inner = inner.rows.size() > 0;
  std::optional<Guide> guide;
  std::optional<RiskRegression> weighted;
  if (for_guide) {
    guide.emplace(*for_guide, rows, inner.rows, inner.links.data(), workers);
  } else if (has_inner) {
    weighted.emplace(rows, inner.rows, inner.links.data(), workers);
  }
  const auto fit = [&](const Basis& basis, bool is_curve) {
    return guide ? guide->fit(basis, is_curve, workers) : weighted->fit(basis, workers);
  };
  CalibrationRecord found;
  ObservedCurve curve;
  if (has_inner) fit_models(rows, inner, fit, curve, found);
  weighted.reset();
  describe_predictions(rows, inner, found);
  observe_tenths(rows, guide ? &*guide : nullptr, found, workers);
  observe_points(rows, inner, guide ? &*guide : nullptr, curve, workers);
  if (curve.fit) curve.sketch = sketch_of(rows, inner);
  found.curve = record_of(curve);
  const auto distances = measure_distances(rows, curve, inner.rows, inner.links.data(), workers);
  std::copy(distances.begin(), distances.end(), found.measures.begin() + 2);
  return found;
}

// All measures rest on the same cases and controls as the first, observed / expected.
void write_measures(const CalibrationRecord& record, HorizonEstimate* measures) {
  for (std::size_t k = 0; k < record.measures.size(); ++k) {
    Estimate& measure = (measures[k + 1] = measures[0]).common;
    measure.estimate = record.measures[k].estimate;
    measure.std_error = record.measures[k].std_error;
  }
}

}  // namespace

void estimate_calibration(const RisksAtHorizon& risks,
                          const EstimateOutput<HorizonEstimate>& measures,
                          CalibrationRecord& overall, CalibrationRecord* strata, Workers& workers) {
  const Sample& whole = risks.sample;
  estimate_observed_over_expected(risks.at, risks.model, measures.only(0), workers);
  overall = calibrate(risks.rows(), risks.for_guide(whole, 0, workers), workers);
  overall.lacks_recipe =
      risks.by_guide && whole.has_entry() && events_compete(whole.sorted(workers), risks.horizon);
  write_measures(overall, measures.overall);
  if (!strata) return;
  std::fill_n(strata, whole.strata(), CalibrationRecord{});
  risks.for_each_alone(workers, [&](std::size_t s, const Sample& alone, const RankedRisks& rows,
                                    Workers& task_workers) {
    strata[s] = calibrate(rows, risks.for_guide(alone, s, task_workers), task_workers);
  });
  for (std::size_t s = 0; s < whole.strata(); ++s)
    write_measures(strata[s], part_of(measures, s).overall);
}

}  // namespace concordant
