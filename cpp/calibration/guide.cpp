#include "calibration/guide.hpp"

#include "calibration/observed_risk.hpp"
#include "calibration/pseudo_values.hpp"

namespace concordant {
namespace {

// A column that others explain to this share of its usual size is their linear combination.
constexpr double kResolution = 1e-9;

Covariate covariate_of(const std::vector<double>& values) {
  double size = 0;
  for (const double value : values) size += std::abs(value);
  return {values.data(), 0, kResolution * size / static_cast<double>(values.size())};
}

}  // namespace

bool events_compete(const AtHorizons& at) {
  const Mark* marks = at.sample.marks;
  for (std::size_t s = 0; s < at.sample.strata(); ++s) {
    if (std::any_of(marks + at.sample.bounds[s], marks + at.horizons.passed[s], is_competing))
      return true;
  }
  return false;
}

Guide::Guide(const Sample& sample, const AtHorizons& at, const RankedRisks& rows,
             const double* scores, bool of_survival, Range inner, const double* links,
             Workers& workers)
    : sample_(sample),
      at_(at),
      rows_(rows),
      scores_(scores),
      origin_(of_survival),
      competes_(events_compete(at)) {
  if (inner.size() == 0 || (competes_ && sample.has_entry())) return;
  if (!competes_) {
    regression_.emplace(rows, inner, links, workers);
    return;
  }
  const Buffer<double> values(at.sample.size());
  fill_pseudo_values(at.rows(), *at.horizons.passed, values.data());
  regression_.emplace(rows, inner, links, values.data(), workers);
}

std::optional<RiskFit> Guide::fit(const Basis& basis, bool is_curve, Workers& workers) const {
  if (!regression_) return {};
  if (competes_ || basis.width() == 1) return regression_->fit(basis, workers);
  return by_cox(basis, is_curve || sample_.has_sampling_weights() || sample_.has_clusters(),
                workers);
}

std::optional<RiskFit> Guide::by_cox(const Basis& basis, bool sandwich, Workers& workers) const {
  const std::size_t rows = sample_.rows(), count = basis.width() - 1;
  std::vector<Flag> is_inner(rows);
  std::vector<std::vector<double>> columns(count, std::vector<double>(rows));
  for_each_chunk(rows, workers, [&](Range chunk) {
    for (auto [row, end] = chunk; row < end; ++row) {
      const double risk = origin_ + scores_[row];
      is_inner[row] = 0 < risk && risk < 1;
      const Coefficients x = is_inner[row] ? basis(to_link(risk)) : Coefficients{};
      for (std::size_t a = 0; a < count; ++a) columns[a][row] = x[a + 1];
    }
  });
  std::vector<Covariate> covariates;
  for (const auto& column : columns) covariates.push_back(covariate_of(column));
  std::optional<Sample> among;
  if (std::count(is_inner.begin(), is_inner.end(), 0) > 0)
    among.emplace(sample_, SampleChange{.kept = is_inner});
  const Sample& fitted = among ? *among : sample_;

  SortedSample until = fitted.sorted(workers);
  std::vector<Mark> marks(until.marks, until.marks + until.size());
  for (Mark& mark : std::span(marks).subspan(*at_.horizons.passed)) mark &= ~kEvent;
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
    const auto own = [=](std::size_t a) { return (a + 1) % (count + 1); };
    found.covariance[own(at / width)][own(at % width)] = model.fit.covariance[at];
  }
  return found;
}

void Guide::observe(std::span<ObservedGroup> groups, Workers& workers) const {
  std::vector<double> above, up_to;
  for (const ObservedGroup& each : groups) {
    above.push_back(std::nextafter(rows_.score(each.rows.begin), -kInfinity));
    up_to.push_back(rows_.score(each.rows.end - 1));
  }
  std::vector<GroupRisk> risks(groups.size());
  fill_group_risks(at_.rows(), {scores_, above, up_to.data()}, *at_.horizons.reached,
                   *at_.horizons.passed, risks.data(), workers);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    RiskGroup& group = groups[g].group;
    // One that is lost has at least this incidence, which may already contradict a risk of 0.
    const bool is_known = risks[g].followed > 0 || group.predicted == 0;
    group.observed = is_known ? risks[g].incidence : kNaN;
  }
}

}  // namespace concordant
