// An outcome with its options and its model of censoring: what every statistic starts from.
//
// It is sorted and weighted on first use. Until then it reads the caller's columns, which must stay
// alive. Threads may share it.
#pragma once

#include <memory>

#include "base/lazy.hpp"
#include "censoring/model.hpp"
#include "horizon/horizon.hpp"
#include "routes.hpp"
#include "sample/arrange.hpp"
#include "sample/clusters.hpp"
#include "sample/life_table.hpp"
#include "sample/start_stop.hpp"

namespace concordant {

class Sample {
 public:
  // `censoring` may be null.
  Sample(const OutcomeColumns& columns, std::shared_ptr<const CensoringModel> censoring,
         unsigned threads);

  // The others keep a reference to the original.
  //
  // The same rows with each cluster, or each row if there are none, taken as often as it is drawn.
  Sample(const Sample& original, std::span<const Row> drawn);
  // The same rows, each standing for so many copies instead.
  Sample(const Sample& original, std::span<const double> counts);
  // The same rows, with no weight on those that are not flagged.
  Sample(const Sample& original, std::span<const Flag> rows);
  // The same rows under another model of censoring.
  Sample(const Sample& original, std::shared_ptr<const CensoringModel> censoring);
  // The same rows, of which the flagged strata count in no statistic.
  struct LeftOut {
    std::span<const Flag> strata;
  };
  Sample(const Sample& original, LeftOut left_out);

  // The rows of one stratum, which must have some. A Cox model for censoring stays that of all
  // strata, and censoring strata are not kept.
  Sample(const Sample& whole, std::size_t stratum, Workers& workers);

  // A life table of the original's rows.
  Sample(const Sample& original, std::shared_ptr<const TimeCodes> codes, Workers& workers);
  // A life table of rows like the original's, which are on other machines.
  Sample(const Sample& original, const std::shared_ptr<TimeCodes>& codes,
         const PooledRows* by_cell);

  std::size_t rows() const { return columns_.time.size(); }
  std::size_t positions() const { return has_entry() ? 2 * rows() : rows(); }
  std::size_t strata() const { return columns_.stratum_count; }
  std::size_t units() const { return columns_.clusters ? columns_.cluster_count : rows(); }
  bool has_strata() const { return columns_.strata; }
  bool is_left_out(std::size_t stratum) const { return !left_out_.empty() && left_out_[stratum]; }
  bool has_competing() const { return columns_.competing; }
  bool has_entry() const { return columns_.entry.has_value(); }
  bool has_weights() const { return has_sampling_weights_ || has_counts(); }
  bool has_sampling_weights() const { return has_sampling_weights_; }
  bool has_counts() const { return columns_.counts; }
  bool is_life_table() const { return life_table_.has_value(); }
  bool is_derived() const { return original_; }
  bool is_resample() const { return are_factors_by_cluster_; }  // Of clusters.
  bool has_supplied_curve() const { return censoring_ && censoring_->has_curve(); }
  bool has_censoring_strata() const { return censoring_ && censoring_->group_count > 0; }
  int weight_exponent() const { return columns_.weight_exponent; }
  bool has_clusters() const { return columns_.clusters; }
  NumberKind time_kind() const { return columns_.time.kind(); }
  unsigned threads() const { return threads_; }

  // For a sample of one stratum, which of the whole's rows each of its own is.
  std::span<const Row> rows_in_whole() const { return rows_in_whole_; }

  const OutcomeColumns& columns_by_row() const { return columns_; }  // Until `prepare`.

  SampleTraits traits() const;

  // After this it reads the caller's columns no more.
  void prepare(Workers& workers) const;

  // The same sample as a life table; null where routes.cpp rules that out.
  const Sample* table(Workers& workers) const;
  const Sample& table_or_rows(Workers& workers) const;

  const SortedSample& sorted(Workers& workers) const;
  std::vector<std::int64_t> rows_by_stratum(Workers& workers) const;
  const Row* other_ends(Workers& workers) const;  // Null without entry.
  const std::optional<std::vector<Succession>>& successions(Workers& workers) const;

  const ObservationWeights& own_weights(TimeWeight kind, Workers& workers) const;
  const ObservationWeights& observation(Workers& workers) const;  // Under the model of censoring.

  const SharedGroups& censoring_strata(Workers& workers) const;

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
    Lazy<std::optional<std::vector<Succession>>> successions;
    Lazy<NumberedInStrata> rows_in_strata, clusters_in_strata;
  };
  struct Sorted {
    std::shared_ptr<const Order> order;
    Buffer<double> weights;
    SortedSample view;
    Buffer<double> counts = {};
  };

  const Sorted& sort(Workers& workers) const;
  Sorted sort_columns(Workers& workers) const;
  Sorted reweight(const Sorted& given, Workers& workers) const;
  void count_copies(const double* by_row, Sorted& sorted, Workers& workers) const;
  const std::shared_ptr<const TimeCodes>& codes(Workers& workers) const;
  Buffer<double> weights_by_row(Workers& workers) const;

  OutcomeColumns columns_;
  std::shared_ptr<const CensoringModel> censoring_;
  unsigned threads_;
  bool has_sampling_weights_;

  const Sample* original_ = nullptr;
  std::vector<Row> factors_;  // Of the original's weights; empty if they stay as they are.
  bool are_factors_by_cluster_ = false;
  std::vector<double> recounts_;  // By row; empty if the original's stay.
  std::vector<Flag> left_out_;
  std::vector<Row> rows_in_whole_;

  Lazy<std::shared_ptr<const TimeCodes>> codes_;
  Lazy<std::unique_ptr<const Sample>> table_;
  std::optional<LifeTable> life_table_;  // If this is one.
  Lazy<Sorted> sorted_;
  Lazy<ObservationWeights> own_weights_[3], modelled_weights_;
  Lazy<SharedGroups> censoring_strata_;
};

}  // namespace concordant
