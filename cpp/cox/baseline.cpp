#include "cox/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace concordant {

std::vector<double> log_cumulative_hazards(const Sample& sample,
                                           const std::vector<HazardStep>& steps) {
  std::vector<double> logs;
  std::size_t next_stratum = 0;
  double so_far = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    for (; step->position >= sample.bounds[next_stratum]; ++next_stratum) {
      so_far = -std::numeric_limits<double>::infinity();
    }
    const double rise = std::log(step->hazard) - step->log_scale;
    so_far = std::max(so_far, rise) + std::log1p(std::exp(-std::abs(so_far - rise)));
    logs.push_back(so_far);
  }
  return logs;
}

std::vector<double> residual_products(const CoxData& data, const std::vector<double>& predictor,
                                      const std::vector<HazardStep>& steps, Workers& workers) {
  const Sample& sample = data.sample;
  const std::size_t columns = data.columns;
  std::vector<double> products(columns * columns);
  std::vector<double> residual(columns);
  std::vector<double> at_entry(data.other_end ? sample.size() * columns : 0);
  RowPoller poll(columns, workers);

  // Cumulative sums, in units of exp(-log_scale), which keeps them within range.
  double hazard = 0;
  std::vector<double> hazard_by_mean(columns);
  double log_scale = 0;
  auto next = steps.rbegin();
  const HazardStep* latest = nullptr;
  for (std::size_t p = 0; p < sample.size(); ++p) {
    if (next != steps.rend() && next->position == p) {
      latest = &*next++;
      const double rescale = hazard > 0 ? std::exp(latest->log_scale - log_scale) : 0;
      log_scale = latest->log_scale;
      hazard = hazard * rescale + latest->hazard;
      for (std::size_t a = 0; a < columns; ++a) {
        hazard_by_mean[a] = hazard_by_mean[a] * rescale + latest->means[columns + a];
      }
    }
    if (sample.weight(p) == 0) continue;
    poll();
    const double* x = data.row(p);
    const double relative = latest ? std::exp(predictor[p] - log_scale) : 0;
    for (std::size_t a = 0; a < columns; ++a) {
      residual[a] = -relative * (x[a] * hazard - hazard_by_mean[a]);
      if (!data.fails(p)) continue;
      const double* means = latest->means.data() + a;
      const double spared =
          x[a] * (latest->hazard - latest->own_hazard) - (means[columns] - means[2 * columns]);
      residual[a] += x[a] - means[0] + relative * spared;
    }
    if (is_entry(sample.marks[p])) {
      std::copy(residual.begin(), residual.end(), &at_entry[data.other_end[p] * columns]);
      continue;
    }
    for (std::size_t a = 0; a < columns; ++a) {
      residual[a] =
          sample.weight(p) * (residual[a] - (data.other_end ? at_entry[p * columns + a] : 0));
    }
    for (std::size_t a = 0; a < columns; ++a) {
      for (std::size_t b = 0; b < columns; ++b)
        products[a * columns + b] += residual[a] * residual[b];
    }
  }
  return products;
}

}  // namespace concordant
