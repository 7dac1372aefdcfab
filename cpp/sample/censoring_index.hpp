// One index for several models: the combination of their normal scores that best predicts
// censoring. It is one Newton step of a Cox model for censoring, from no effect.
#pragma once

#include "sort/ranking.hpp"
#include "timeline/sorted_sample.hpp"

namespace concordant {

// The positions of one stratum from low risk to high, with the weight below each.
class RankedScores {
 public:
  RankedScores(const Timeline& sample, std::span<const Row> in_order, const std::uint64_t* scores)
      : positions(in_order),
        weights_(sample.weights, sample.counts, in_order),
        ranking_({scores, in_order.size()}, weights_.weights(), weights_.counts()) {}

  const Ranking<std::uint64_t>& ranking() const { return ranking_; }

  const std::span<const Row> positions;

 private:
  RankedWeights weights_;
  Ranking<std::uint64_t> ranking_;
};

// A model's positions from low risk to high within each stratum, and their scores.
struct ScoreOrder {
  const Row* positions;
  const std::uint64_t* scores;

  RankedScores within(const Timeline& sample, Range stratum) const {
    return {sample, {positions + stratum.begin, stratum.size()}, scores + stratum.begin};
  }
};

// The index of each of the stratum's positions, for censoring before the position `reached`. It
// is 0 throughout if the scores tell nothing of that.
Buffer<double> censoring_index(const Timeline& sample, Range stratum,
                               std::span<const ScoreOrder> models, std::size_t reached,
                               Workers& workers);

}  // namespace concordant
