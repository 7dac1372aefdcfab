// Calibration, finished, for a sample with one stratum at one horizon.
#pragma once

#include "calibration/distances.hpp"
#include "statistics/roc.hpp"

namespace concordant {

// `risk` is by row.
void fit_observed_over_expected(const AtHorizons& at, const double* risk,
                                const FitOutput<HorizonCell>& out, Workers& workers);

// One model's probabilities at one horizon. It keeps a reference to the sample.
struct RisksAtHorizon {
  RisksAtHorizon(const Sample& given, const HorizonTimes& times, const SortedMarker& marker,
                 bool survival, Workers& workers)
      : sample(given),
        of_survival(survival),
        at(given, times, workers),
        rows(at.sample, at.horizons, marker.positions.data(), marker.values.data(), survival,
             workers) {}

  const Sample& sample;
  bool of_survival;
  AtHorizons at;
  RankedRisks rows;
};

struct CalibrationFit {
  double expected = kNaN;
  // The intercept, the slope, and then the distances.
  std::array<Measured, 2 + kDistances> measures;
  ObservedCurve curve;
  bool lacks_spline = false;               // If only that term has no finite fit.
  std::size_t n_certain = 0, n_wrong = 0;  // Predictions of 0 or 1.

  // For pictures.
  std::vector<double> grid;  // Ascending risks that span the predictions: all, if they are few.
  std::vector<ObservedGroup> tenths;
  double reach = 1;               // Nearly all predictions are up to this.
  std::vector<double> histogram;  // Shares, from 0 to there.
};

// `scores`, by row, are given for the guides' recipe alone. `by_unit` is null, or distances by
// units.
CalibrationFit fit_calibration(const RisksAtHorizon& risks, const double* scores, double* by_unit,
                               Workers& workers);

}  // namespace concordant
