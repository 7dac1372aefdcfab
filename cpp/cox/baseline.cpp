#include "cox/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/matrix.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {
namespace {

// The middle of a sandwich covariance.

// The sum over independent units of U U', a unit's U being the sum of its positions' residuals.
class ResidualProducts {
 public:
  ResidualProducts(const SortedSample& sample, std::size_t columns)
      : units_(sample.units),
        columns_(columns),
        by_unit_(units_ ? sample.unit_count * columns : 0),
        products_(columns * columns) {}

  // For copies of a row, `residual` must already be scaled by the root of their concentration.
  void add(std::size_t position, const double* residual) {
    if (!units_) return add_product(residual);
    for (std::size_t a = 0; a < columns_; ++a) {
      by_unit_[units_[position] * columns_ + a] += residual[a];
    }
  }

  std::vector<double> finish(Workers& workers) {
    for (std::size_t i = 0; i < by_unit_.size(); i += columns_) {
      if (i / columns_ % kBatch == 0) workers.poll();
      add_product(&by_unit_[i]);
    }
    return products_;
  }

 private:
  void add_product(const double* u) {
    for (std::size_t a = 0; a < columns_; ++a) {
      for (std::size_t b = 0; b < columns_; ++b) products_[a * columns_ + b] += u[a] * u[b];
    }
  }

  const Row* units_;
  std::size_t columns_;
  std::vector<double> by_unit_;
  std::vector<double> products_;
};

}  // namespace

std::vector<double> log_cumulative_hazards(const SortedSample& sample,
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

std::vector<double> sandwich_covariance(const CoxData& data, const std::vector<double>& predictor,
                                        const std::vector<HazardStep>& steps,
                                        const std::vector<double>& inverse, Workers& workers) {
  const SortedSample& sample = data.sample;
  const std::size_t columns = data.columns, width = columns + 1;
  const double log_hazard = log_cumulative_hazards(sample, steps).back();
  ResidualProducts products(sample, width);
  std::vector<double> residual(width);
  std::vector<double> mean(columns);  // Minus the derivative of log_hazard by the coefficients.
  RowPoller poll(columns, workers);

  // Cumulative sums, in units of exp(-log_scale), which keeps them within range.
  double hazard = 0;
  std::vector<double> hazard_by_mean(width);
  double log_scale = 0;
  double share = 0;  // Turns the latest step into its part of the final cumulative hazard.
  auto next = steps.rbegin();
  const HazardStep* latest = nullptr;
  for (std::size_t p = 0; p < sample.size(); ++p) {
    if (next != steps.rend() && next->position == p) {
      latest = &*next++;
      const double rescale = hazard > 0 ? std::exp(latest->log_scale - log_scale) : 0;
      log_scale = latest->log_scale;
      share = std::exp(-log_scale - log_hazard);
      hazard = hazard * rescale + latest->hazard;
      for (std::size_t a = 0; a < width; ++a) {
        const double step = latest->means[width + a];
        hazard_by_mean[a] = hazard_by_mean[a] * rescale + (a < columns ? step : step * share);
        if (a < columns) mean[a] += step * share;
      }
    }
    if (sample.weight(p) == 0) continue;
    poll();
    const double* x = data.row(p);
    const double relative = latest ? std::exp(predictor[p] - log_scale) : 0;
    for (std::size_t a = 0; a < columns; ++a) {
      residual[a] = -relative * (x[a] * hazard - hazard_by_mean[a]);
    }
    residual[columns] = -relative * hazard_by_mean[columns];
    for (std::size_t a = 0; a < width && data.fails(p); ++a) {
      const double* means = latest->means.data() + a;
      const double spared = means[width] - means[2 * width];
      if (a == columns) {
        residual[a] += share * (means[0] + relative * spared);
      } else {
        const double spared_hazard = latest->hazard - latest->own_hazard;
        residual[a] += x[a] - means[0] + relative * (x[a] * spared_hazard - spared);
      }
    }
    // What a row would have gathered before its entry is taken off there.
    const double weight = sample.weight(p) * std::sqrt(sample.unit_concentration(p));
    for (double& each : residual) each *= is_entry(sample.marks[p]) ? -weight : weight;
    products.add(p, residual.data());
  }

  std::vector<double> bread(width * width);
  bread.back() = 1;
  for (std::size_t a = 0; a < columns; ++a) {
    for (std::size_t b = 0; b < columns; ++b) {
      bread[a * width + b] = inverse[a * columns + b];
      bread[columns * width + b] -= mean[a] * inverse[a * columns + b];
    }
  }
  return congruent(bread, products.finish(workers), width, workers);
}

}  // namespace concordant
