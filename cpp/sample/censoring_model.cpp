#include "sample/censoring_model.hpp"

#include <algorithm>

#include "timeline/arrange.hpp"
#include "timeline/undefined.hpp"

namespace concordant {
namespace {

constexpr double kLeastChance = 1e-20;

bool any_censored(const SortedSample& sample) {
  for (std::size_t p = 0; p < sample.size(); ++p) {
    if (is_censored(sample.marks[p]) && sample.weight(p) > 0) return true;
  }
  return false;
}

IpcwArrays weights_from_covariates(const SortedSample& sample,
                                   std::span<const Covariate> covariates, Workers& workers) {
  const CoxRequest request{.efron = true, .of_censoring = true};
  const CoxModel model = fit_model(sample, nullptr, covariates, request, workers);
  IpcwArrays weights{Buffer<double>(sample.size()),
                     Buffer<double>(sample.size()),
                     Buffer<double>(sample.size()),
                     {}};
  fill_ipcw_of_model(sample, model, weights.inverse.data(), weights.hazard_before.data(),
                     weights.hazard_ratio.data());
  const auto inverse = weights.inverse.span();
  const std::size_t heaviest = std::max_element(inverse.begin(), inverse.end()) - inverse.begin();
  if (inverse[heaviest] > 1 / kLeastChance)
    throw undefined_at(Undefined::Cause::kTinyChance, sample, heaviest);
  return weights;
}

}  // namespace

IpcwArrays IpcwArrays::within(Range stratum) const {
  const auto part = [=](const Buffer<double>& all) {
    if (!all.data()) return Buffer<double>();
    Buffer<double> copy(stratum.size());
    std::copy_n(all.data() + stratum.begin, stratum.size(), copy.data());
    return copy;
  };
  return {part(inverse), part(hazard_before), part(hazard_ratio),
          std::vector<Row>(!emptied.empty(), static_cast<Row>(stratum.size()))};
}

IpcwArrays weights_from_sample(const Timeline& sample, TimeWeight kind, Workers& workers) {
  IpcwArrays weights;
  weights.inverse = Buffer<double>(sample.size());
  weights.emptied.resize(sample.strata());
  fill_time_weights(sample, kind, weights.inverse.data(), weights.emptied.data(), workers);
  return weights;
}

IpcwArrays weights_from_curve(const Timeline& sample, const CensoringModel& model,
                              Workers& workers) {
  IpcwArrays weights;
  weights.inverse = Buffer<double>(sample.size());
  const Column time = sample.times();
  for_each_stratum(sample, workers, [&](std::size_t, Range stratum, Workers&) {
    auto next = model.starts.begin();
    double inverse = 1;
    for (std::size_t p = stratum.begin; p < stratum.end; ++p) {
      if (next != model.starts.end() && time[p] >= *next) {
        next = std::upper_bound(next, model.starts.end(), time[p]);
        inverse = model.inverse[next - model.starts.begin() - 1];
      }
      weights.inverse[p] = inverse;
    }
  });
  return weights;
}

IpcwArrays weights_from_model(const SortedSample& sample, const CensoringModel& model,
                              Workers& workers) {
  if (any_censored(sample)) return weights_from_covariates(sample, model.covariates, workers);
  return weights_from_sample(sample, TimeWeight::kInverseObservation, workers);
}

}  // namespace concordant
