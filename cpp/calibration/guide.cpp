#include "calibration/guide.hpp"

#include <limits>
#include <vector>

#include "timeline/risk_sets.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {
namespace {

// Pseudo-values of the cumulative incidence: n F - (n - 1) F(without the row), exactly.
//
// Under weights a row loses as much as the lightest row weighs. Equal weights then change nothing,
// and whole ones act as repeated rows.

// One time of the Aalen-Johansen estimate.
struct Step {
  Range positions;
  double at_risk;
  double hazard;  // Of any cause.
  double hazard_of_cause;
  double later = 0;  // The incidence from just after it to the horizon, given survival until then.
};

// How much lower survival and incidence are without a row, per unit of the weight it loses. Keeping
// these differences, and not the two curves, avoids subtracting numbers that agree to log n digits.
struct Drop {
  double survival = 0;
  double incidence = 0;
};

// By position, for a sample with one stratum and no entry. Those before `passed` leave by the
// horizon.
void fill_pseudo_values(const SortedSample& sample, std::size_t passed, double* values) {
  double size = 0, lost = std::numeric_limits<double>::infinity();
  for (std::size_t p = 0; p < sample.size(); ++p) {
    size += sample.weight(p);
    if (sample.weight(p) > 0) lost = std::min(lost, sample.weight(p) * sample.concentration(p));
  }
  std::vector<Step> steps;
  for_each_risk_set(sample, sample.stratum(0), [&](const RiskSet& set) {
    if (set.positions.begin >= passed) return;
    const double per_weight = reciprocal(set.at_risk);
    steps.push_back(
        {set.positions, set.at_risk, set.all_events() * per_weight, set.events * per_weight});
  });
  double incidence = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    step->later = incidence;
    incidence = step->hazard_of_cause + (1 - step->hazard) * incidence;
  }

  double survival = 1;
  Drop so_far;  // For a row that is still at risk.
  for (const Step& step : steps) {
    const double others = step.at_risk - lost;
    const bool is_alone = !(others > 1e-9 * lost);
    const double survival_without = survival - lost * so_far.survival;
    const auto drop_after = [&](bool fails, bool is_case) {
      const auto rise = [&](double hazard, bool is_the_rows) {
        return is_alone ? -hazard / lost : (hazard - is_the_rows) / others;
      };
      return Drop{so_far.survival * (1 - step.hazard) + survival_without * rise(step.hazard, fails),
                  so_far.incidence + so_far.survival * step.hazard_of_cause -
                      survival_without * rise(step.hazard_of_cause, is_case)};
    };
    for (std::size_t p = step.positions.begin; p < step.positions.end; ++p) {
      const Drop drop = drop_after(!is_censored(sample.marks[p]), is_event(sample.marks[p]));
      values[p] = incidence + (size - lost) * (drop.incidence + drop.survival * step.later);
    }
    so_far = drop_after(false, false);
    survival *= 1 - step.hazard;
  }
  std::fill(values + passed, values + sample.size(), incidence + (size - lost) * so_far.incidence);
}

// A column that others explain to this share of its usual size is their linear combination.
constexpr double kResolution = 1e-9;

Covariate covariate_of(const std::vector<double>& values) {
  double size = 0;
  for (const double value : values) size += std::abs(value);
  return {values.data(), 0, kResolution * size / static_cast<double>(values.size())};
}

// Some of a sample's rows, as a sample of their own.
class Subset {
 public:
  template <class Belongs>
  void select(const SortedSample& all, const Belongs& belongs, Range at_horizon) {
    const auto [reached, passed] = at_horizon;
    Mark* marks = marks_.at_least(all.size() + 1);
    double* weights = all.weights ? weights_.at_least(all.size() + 1) : nullptr;
    std::size_t count = 0;
    Mark opens = 0;
    const auto take = [&](Range positions, Mark may_open) {
      for (std::size_t p = positions.begin; p < positions.end; ++p) {
        const bool is_in = belongs(p);
        opens |= all.marks[p] & may_open;
        marks[count] = static_cast<Mark>((all.marks[p] & ~kNewValue) | opens);
        if (weights) weights[count] = all.weights[p];
        count += is_in;
        opens = static_cast<Mark>(opens * !is_in);
      }
      return count;
    };
    reached_ = take({0, reached}, kNewValue);
    passed_ = take({reached, passed}, kNewValue);
    opens = kNewValue;
    take({passed, all.size()}, 0);  // Later times need not be told apart.
    bounds_[1] = static_cast<Row>(count);
    sample_ = {marks, bounds_, weights, all.has_entry() ? count / 2 : count};
  }

  GroupRisk risk() const {
    GroupRisk group;
    double survival = 1;
    bool emptied = false;
    for_each_risk_set(sample_, {0, sample_.size()}, [&](const RiskSet& set) {
      if (set.positions.begin == 0) group = {set.at_risk, 0, set.at_risk > 0};
      if (set.positions.begin >= passed_) return;
      if (set.all_events() > 0) {
        const double mass = survival / set.at_risk;
        group.incidence += mass * set.events;
        survival = mass * set.survivors;
      }
      emptied |= survival == 0 && set.entered > 0;
      if (set.entered > set.censored) group.size += (set.entered - set.censored) / survival;
      const bool is_cut = set.positions.begin >= reached_ && set.survivors > 0;
      group.is_followed = !emptied && (set.remaining > 0 || is_cut || survival == 0);
    });
    return group;
  }

 private:
  Buffer<Mark> marks_;
  Buffer<double> weights_;
  Row bounds_[2] = {};
  Timeline sample_;
  std::size_t reached_ = 0, passed_ = 0;
};

}  // namespace

bool events_compete(const Timeline& sample, const Horizon& horizon) {
  for (std::size_t s = 0; s < sample.strata(); ++s) {
    const Mark* passed = sample.marks + horizon.positions(sample, s).end;
    if (std::any_of(sample.marks + sample.bounds[s], passed, is_competing)) return true;
  }
  return false;
}

std::vector<GroupRisk> find_group_risks(const GuideRows& rows, std::span<const double> above,
                                        std::span<const double> up_to, Workers& workers) {
  const SortedSample& sample = rows.sample.sorted(workers);
  std::vector<GroupRisk> risks(above.size());
  PerWorker<Subset> subsets(workers);
  workers.for_each(risks.size(), [&](std::size_t g, unsigned worker) {
    const auto belongs = [score = rows.scores, least = above[g], most = up_to[g]](std::size_t p) {
      return (score[p] > least) & (score[p] <= most);
    };
    subsets[worker].select(sample, belongs, rows.at_horizon);
    risks[g] = subsets[worker].risk();
  });
  return risks;
}

Guide::Guide(const GuideRows& given, const RankedRisks& rows, Range inner, const double* links,
             Workers& workers)
    : given_(given), rows_(rows) {
  const SortedSample& sample = given.sample.sorted(workers);
  competes_ = std::any_of(sample.marks, sample.marks + given.at_horizon.end, is_competing);
  if (inner.size() == 0 || (competes_ && sample.has_entry())) return;
  if (!competes_) {
    regression_.emplace(rows, inner, links, workers);
    return;
  }
  const Buffer<double> values(sample.size());
  fill_pseudo_values(sample, given.at_horizon.end, values.data());
  regression_.emplace(rows, inner, links, values.data(), workers);
}

std::optional<RiskFit> Guide::fit(const Basis& basis, bool is_curve, Workers& workers) const {
  if (!regression_) return {};
  if (competes_ || basis.width() == 1) return regression_->fit(basis, workers);
  const Sample& sample = given_.sample;
  return by_cox(basis, is_curve || sample.has_sampling_weights() || sample.has_clusters(), workers);
}

std::optional<RiskFit> Guide::by_cox(const Basis& basis, bool sandwich, Workers& workers) const {
  const Sample& sample = given_.sample;
  const SortedSample& sorted = sample.sorted(workers);
  const std::size_t rows = sample.rows(), count = basis.width() - 1;
  std::vector<Flag> is_inner(rows);
  std::vector<std::vector<double>> columns(count, std::vector<double>(rows));
  for_each_chunk(sorted.size(), workers, [&](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p) {
      if (is_entry(sorted.marks[p])) continue;
      const Row row = sorted.order[p];
      const double risk = given_.is_survival + given_.scores[p];
      is_inner[row] = 0 < risk && risk < 1;
      const Coefficients x = is_inner[row] ? basis(to_link(risk)) : Coefficients{};
      for (std::size_t a = 0; a < count; ++a) columns[a][row] = x[a + 1];
    }
  });
  std::vector<Covariate> covariates;
  for (const auto& column : columns) covariates.push_back(covariate_of(column));
  std::optional<Sample> among;
  if (std::count(is_inner.begin(), is_inner.end(), 0) > 0)
    among.emplace(sample, SampleChange{.kept = is_inner});
  const Sample& fitted = among ? *among : sample;

  SortedSample until = fitted.sorted(workers);
  std::vector<Mark> marks(until.marks, until.marks + until.size());
  for (Mark& mark : std::span(marks).subspan(given_.at_horizon.end)) mark &= ~kEvent;
  until.marks = marks.data();
  CoxModel model;
  try {
    model = fit_model(until, fitted.other_ends(workers), covariates,
                      {.efron = true, .sandwich = sandwich}, workers);
  } catch (const Undefined&) {
    return {};
  }

  // The model has its baseline last, and only a sandwich has the baseline's variance.
  RiskFit found{{basis, {model.log_cumulative_hazard.back() - basis.knots()[1], -1, 0}}, {}};
  for (std::size_t a = 0; a < count; ++a)
    found.model.coefficients[a + 1] += model.fit.coefficients[a];
  const std::size_t width = count + sandwich;
  for (std::size_t at = 0; at < width * width; ++at) {
    const auto place = [=](std::size_t a) { return (a + 1) % (count + 1); };
    found.covariance[place(at / width)][place(at % width)] = model.fit.covariance[at];
  }
  return found;
}

void Guide::observe(std::span<ObservedGroup> groups, Workers& workers) const {
  std::vector<double> above, up_to;
  for (const ObservedGroup& each : groups) {
    above.push_back(std::nextafter(rows_.score(each.rows.begin), -kInfinity));
    up_to.push_back(rows_.score(each.rows.end - 1));
  }
  const std::vector<GroupRisk> risks = find_group_risks(given_, above, up_to, workers);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    RiskGroup& group = groups[g].group;
    // One that is lost has at least this incidence, which may already contradict a risk of 0.
    const bool is_known = risks[g].is_followed || group.predicted == 0;
    group.observed = is_known ? risks[g].incidence : kNaN;
  }
}

}  // namespace concordant
