#include "calibration/guide.hpp"

#include "calibration/pseudo_values.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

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
