// An outcome with its options and its model of censoring: what every statistic starts from.
//
// It is sorted and weighted on first use. Until then it reads the caller's columns, which must stay
// alive. Threads may share it.
#pragma once

#include <memory>

#include "base/lazy.hpp"
#include "censoring/model.hpp"
#include "horizon/horizon.hpp"
#include "sample/arrange.hpp"
#include "sample/clusters.hpp"

namespace concordant {

class Sample {
 public:
  // `censoring` may be null.
  Sample(const OutcomeColumns& columns, std::shared_ptr<const CensoringModel> censoring,
         unsigned threads);

  // The same rows with each cluster, or each row if there are none, taken counts[unit] times.
  Sample(const Sample& original, const double* counts, Workers& workers);
  // The same rows, with no weight on those that are not flagged.
  Sample(const Sample& original, const Flag* rows, Workers& workers);
  // The same rows under another model of censoring.
  Sample(const Sample& original, std::shared_ptr<const CensoringModel> censoring, Workers& workers);

  std::size_t rows() const { return columns_.time.size(); }
  std::size_t positions() const { return has_entry() ? 2 * rows() : rows(); }
  std::size_t strata() const { return columns_.stratum_count; }
  std::size_t units() const { return columns_.clusters ? columns_.cluster_count : rows(); }
  bool has_strata() const { return columns_.strata; }
  bool has_competing() const { return columns_.competing; }
  bool has_entry() const { return columns_.entry.has_value(); }
  bool has_weights() const { return columns_.weights || is_reweighted_; }
  bool is_resample() const { return !draws_.empty(); }  // Of clusters.
  bool has_supplied_curve() const { return censoring_ && censoring_->has_curve(); }
  int weight_exponent() const { return columns_.weight_exponent; }
  bool has_clusters() const { return columns_.clusters; }
  NumberKind time_kind() const { return columns_.time.kind(); }
  unsigned threads() const { return threads_; }

  // The caller's columns, if there is nothing but time and event and no one has needed them sorted.
  const OutcomeColumns* unsorted() const;

  const SortedSample& sorted(Workers& workers) const;
  const Row* other_ends(Workers& workers) const;  // Null without entry.
  const std::vector<Succession>& successions(Workers& workers) const;

  const ObservationWeights& own_weights(TimeWeight kind, Workers& workers) const;
  const ObservationWeights& observation(Workers& workers) const;  // Under the model of censoring.

  // A cluster drawn c times stands for c clusters. Where `enclosed` says that its rows meet no
  // other's, it then has c times its pairs and not c squared. New weights are put in `storage`.
  SortedSample with_pairs_drawn_once(const Flag* enclosed, Buffer<double>& storage,
                                     Workers& workers) const;

 private:
  // What a sample shares with its resamples.
  struct Order {
    Buffer<Row> order, clusters;
    Buffer<Mark> marks;
    Buffer<std::uint64_t> time;
    std::vector<Row> bounds;
    Buffer<Flag> enclosed;
    Lazy<Buffer<Row>> other_ends;
    Lazy<std::vector<Succession>> successions;
  };
  struct Sorted {
    std::shared_ptr<const Order> order;
    Buffer<double> weights;
    SortedSample view;
  };

  const Sorted& sort(Workers& workers) const;
  template <class FactorAt>
  void reweight(const Sample& original, const FactorAt& factor_at, Workers& workers);

  OutcomeColumns columns_;
  std::shared_ptr<const CensoringModel> censoring_;
  unsigned threads_;
  bool is_reweighted_ = false;
  std::vector<double> draws_;  // By cluster, in a resample of clusters.
  Lazy<Sorted> sorted_;
  Lazy<ObservationWeights> own_weights_[3], modelled_weights_;
};

}  // namespace concordant
