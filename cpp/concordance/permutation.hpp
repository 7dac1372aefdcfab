// The spread of concordant minus discordant pairs when scores are shuffled within strata.
//
// Net concordance is a sum over pairs of a_ij b_ij, with a_ij the pair's weight, signed by who
// fails first, and b_ij the sign of the scores' difference. Its moments follow from those of the
// two tables.
#pragma once

#include <span>
#include <vector>

#include "pairs/sample_pairs.hpp"
#include "sort/bucket_sorter.hpp"

namespace concordant {

// For each stratum, the table a.
std::vector<TableMoments> outcome_moments(const SortedSample& sample, const PairRule& rule);

struct ShuffledNet {
  double variance = 0;
  double third_moment = 0;
};

// Keeps its memory from one column to the next.
class Shuffler {
 public:
  // `scores` are by row. `of_scores` has table b for each stratum whose pairs were counted on just
  // the rows that take part.
  ShuffledNet moments(const SortedSample& sample, std::span<const TableMoments> outcome,
                      std::span<const TableMoments> of_scores, std::span<const Key> scores,
                      Workers& workers);

 private:
  TableMoments score_moments(std::span<const Key> scores, const double* copies, double all,
                             Workers& workers);

  Buffer<Key> scores_;
  Buffer<double> copies_;
  BucketSorter sorter_;
};

}  // namespace concordant
