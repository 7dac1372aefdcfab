// An outcome with its options and its model of censoring: what every statistic starts from.
//
// A sample is sorted and weighted on first use. Until then it reads the caller's columns, which
// must stay alive. Threads may share it.
#pragma once

#include <memory>

#include "routes.hpp"
#include "sample/life_table.hpp"
#include "timeline/arrange.hpp"
#include "timeline/clusters.hpp"
#include "timeline/start_stop.hpp"

namespace concordant {

// convert(a row's value) at each position.
template <class T, class Convert>
Buffer<T> by_position(const T* by_row, std::span<const Row> order, Workers& workers,
                      Convert convert) {
  Buffer<T> values(order.size());
  for_each_chunk(order.size(), workers, [&](Range chunk) {
    gather(
        by_row, order.subspan(chunk.begin, chunk.size()),
        [=, to = values.data() + chunk.begin](std::size_t i, T value) { to[i] = convert(value); });
  });
  return values;
}

// How a sample differs from another with the same rows. Empty parts stay as they are.
struct SampleChange {
  std::span<const Row> drawn = {};  // Clusters, or rows if there are none, as often as they count.
  std::span<const double> counts = {};  // How many copies each row stands for.
  std::span<const Flag> kept = {};      // The other rows get no weight.
  std::span<const Flag> left_out = {};  // Strata that count in no statistic.
  std::optional<std::shared_ptr<const CensoringModel>> censoring = {};
};

class Sample : public Cohort {
 public:
  // `censoring` may be null.
  Sample(const OutcomeColumns& columns, std::shared_ptr<const CensoringModel> censoring,
         unsigned threads);

  // The original must outlive the changed sample.
  Sample(const Sample& original, const SampleChange& change);

  // The rows of one stratum, which must have some. A Cox model for censoring stays that of all
  // strata, and censoring strata are not kept.
  Sample(const Sample& whole, std::size_t stratum, Workers& workers);

  std::size_t rows() const { return columns_.time.size(); }
  std::size_t positions() const { return has_entry() ? 2 * rows() : rows(); }
  std::size_t units() const { return columns_.clusters ? columns_.cluster_count : rows(); }
  bool has_strata() const { return columns_.strata; }
  bool is_derived() const { return original_; }
  bool is_resample() const { return are_factors_by_cluster_; }  // Of clusters.
  const CensoringModel* censoring() const { return options_.censoring.get(); }
  bool has_censoring_strata() const { return censoring() && censoring()->group_count > 0; }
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
  const LifeTable* table(Workers& workers) const;
  const Cohort& table_or_rows(Workers& workers) const;

  const SortedSample& sorted(Workers& workers) const;
  const Timeline& timeline(Workers& workers) const override { return sorted(workers); }
  std::vector<std::int64_t> rows_by_stratum(Workers& workers) const;
  const Row* other_ends(Workers& workers) const;  // Null without entry.
  const std::optional<std::vector<Succession>>& successions(Workers& workers) const;

  const IpcwArrays& ipcw(Workers& workers) const override;

  // A cluster drawn c times stands for c clusters. Where `in_one_cluster` says that its rows meet
  // no other's, it then has c times its pairs and not c squared. New weights are put in `storage`.
  SortedSample with_pairs_drawn_once(const Flag* in_one_cluster, Buffer<double>& storage,
                                     Workers& workers) const;
  // For each stratum that lies in one cluster, how often that was drawn; 1 for the others.
  std::vector<double> draws_of_whole_strata(Workers& workers) const;

 private:
  // What a sample shares with its resamples.
  struct Order {
    Buffer<Row> order, clusters;
    Buffer<Mark> marks;
    Buffer<std::uint64_t> time;
    std::vector<Row> bounds;
    Buffer<Flag> in_one_cluster;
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
  unsigned threads_;

  const Sample* original_ = nullptr;
  std::vector<Row> factors_;  // Of the original's weights; empty if they stay as they are.
  bool are_factors_by_cluster_ = false;
  std::vector<double> recounts_;  // By row; empty if the original's stay.
  std::vector<Row> rows_in_whole_;

  Lazy<std::shared_ptr<const TimeCodes>> codes_;
  Lazy<std::unique_ptr<const LifeTable>> table_;
  Lazy<Sorted> sorted_;
};

}  // namespace concordant
