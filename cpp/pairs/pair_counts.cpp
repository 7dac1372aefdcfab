// Concordant, discordant and tied pairs of rows that are in time order.
//
// For many rows, one tree over all ranks would not fit in cache, so scores are cut into buckets and
// pairs are counted in two rounds, each with small trees and many independent tasks:
//
//   1. Pairs in different buckets. Each chunk of time is swept with the bucket as the rank, from
//      a tree that already holds the other chunks' totals. The rows move to their buckets.
//   2. Pairs in one bucket. Its rows are still in time order; they are ranked and swept again.
#include "pairs/pair_counts.hpp"

#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "pairs/fenwick_tree.hpp"
#include "pairs/sweep.hpp"
#include "routes.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/partition.hpp"

namespace concordant {
namespace {

// For so few rows this is quicker than any tree.
template <class Weights>
PairTotals<typename Weights::Total> count_each_pair(std::span<const Key> scores, const Mark* marks,
                                                    Weights weights,
                                                    RowSums<typename Weights::Weight> sums) {
  using Weight = typename Weights::Weight;
  const std::size_t rows = scores.size();
  sums.prepare(rows);
  PairTotals<typename Weights::Total> totals;
  for (std::size_t i = 0; i < rows; ++i) {
    if (!is_event(marks[i])) continue;
    const Weight as_event = Weights::as_event(weights.of_row(i), true);
    const auto pair_with = [&](std::size_t j) -> Weight {
      return as_event * Weights::as_partner(weights.of_row(j));
    };
    std::size_t j = i + 1;
    for (; j < rows && !opens_group(marks[j]); ++j) {
      totals.tied_events += pair_with(j);
      totals.tied_both += pair_with(j) * (scores[i] == scores[j]);
    }
    Weight comparable = 0;
    Weight net = 0;
    Weight tied = 0;
    for (; j < rows; ++j) {
      const Weight pair = pair_with(j);
      const Weight signed_pair = pair * ((scores[i] > scores[j]) - (scores[i] < scores[j]));
      comparable += pair;
      net += signed_pair;
      tied += pair * (scores[i] == scores[j]);
      if (!sums) continue;
      sums.comparable[j] += pair;
      sums.net[j] += signed_pair;
    }
    totals.comparable += comparable;
    totals.net += net;
    totals.tied_risk += tied;
    if (!sums) continue;
    sums.comparable[i] += comparable;
    sums.net[i] += net;
  }
  return totals;
}

// For rows that fit in cache: one sort of their scores, and one tree over all ranks.
template <class Weights>
PairTotals<typename Weights::Total> count_in_one_round(std::span<const Key> scores,
                                                       const Mark* marks, Weights weights,
                                                       RowSums<typename Weights::Weight> sums) {
  static_assert(kFitsInCache <= 1 << 16);
  const std::size_t size = scores.size();
  BucketSorter sorter;
  const auto order = sorter.order(scores);
  const Buffer<std::uint16_t> storage(2 * size);
  std::uint16_t* const ranks = storage.data();
  std::uint16_t* const groups = ranks + size;
  const RankedRows<Weights> rows{size, ranks, marks, weights};

  std::uint16_t highest = 0;
  Key previous = scores[order[0].index()];
  for (const auto item : order) {
    highest += std::exchange(previous, scores[item.index()]) != scores[item.index()];
    ranks[item.index()] = highest;
  }
  if (sums.of_scores) {
    const bool all_differ = highest + 1u == size;
    *sums.of_scores = moments_of_scores({0, size}, size, [=](std::size_t i) {
      return all_differ || ranks[order[i].index()] != ranks[order[i - 1].index()];
    });
  }
  TimePairs<Weights> pairs;
  std::uint16_t group = 0;
  for (std::size_t i = 0; i < size; ++i) {
    pairs.add(rows.opens_group(i), rows.as_event(i), rows.as_partner(i));
    groups[i] = group += rows.opens_group(i);
  }

  struct GroupedRows : RankedRows<Weights> {
    const std::uint16_t* groups;
    Key score(std::size_t i) const { return this->rank(i); }
    Row group(std::size_t i) const { return groups[i]; }
  };
  PairTotals<typename Weights::Total> totals;
  if (highest + 1u < size) {
    const auto by_score = [=](std::size_t step) { return order[step].index(); };
    totals = count_ties<Weights>(GroupedRows{rows, groups}, by_score);
  }
  totals.comparable = pairs.across;
  totals.tied_events = pairs.within;
  std::vector<FenwickNode<typename Weights::Weight>> nodes;
  totals.net = sweep_both_ways<Weights>(rows, highest + 1, {}, {}, sums, nodes);
  return totals;
}

template <class Weights>
class PairCounter {
  using ChunkRows = RankedRows<Weights>;
  using Weight = typename Weights::Weight;
  using Product = typename Weights::Product;
  using Total = typename Weights::Total;
  using Totals = PairTotals<Total>;

#pragma pack(push, 4)
  struct Record {
    union {
      Key score;
      Weight net;  // Replaces the score once the bucket is ranked.
    };
    Row stamp;  // Twice the group's number, plus one for an event.
    CONCORDANT_NO_UNIQUE_ADDRESS typename Weights::OfRow weights;
  };
#pragma pack(pop)
  static_assert(!std::is_empty_v<typename Weights::OfRow> || sizeof(Record) == 12);

  struct BucketRows {
    std::span<Record> records;
    const Row* ranks;

    std::size_t size() const { return records.size(); }
    std::size_t rank(std::size_t i) const { return ranks[i]; }
    Key score(std::size_t i) const { return records[i].score; }
    Row group(std::size_t i) const { return records[i].stamp; }
    bool opens_group(std::size_t i) const { return records[i].stamp != records[i - 1].stamp; }
    auto as_event(std::size_t i) const {
      return Weights::as_event(records[i].weights, records[i].stamp & 1);
    }
    auto as_partner(std::size_t i) const { return Weights::as_partner(records[i].weights); }
  };

  struct Scratch {
    BucketSorter sorter;
    Buffer<Row> ranks;
    std::vector<FenwickNode<Weight>> nodes;
  };

 public:
  PairCounter(std::span<const Key> scores, const Mark* marks, Weights weights,
              RowSums<Weight> row_sums, Workers& workers)
      : scores_(scores),
        marks_(marks),
        weights_(weights),
        row_sums_(row_sums),
        workers_(workers),
        chunks_(split_rows_at({0, scores.size()},
                              [=](std::size_t i) { return opens_group(marks[i]); })),
        partition_(scores, chunks_, workers),
        records_(scores.size()),
        scratch_(workers),
        of_scores_(row_sums.of_scores ? partition_.buckets() : 0) {}

  Totals count() {
    tabulate_chunks();
    auto totals = sum_over_tasks<Totals>(chunks_.size(), workers_, [&](auto chunk, auto worker) {
      return count_across_buckets(chunk, scratch_[worker]);
    });
    totals += sum_over_tasks<Totals>(partition_.buckets(), workers_, [&](auto bucket, auto worker) {
      return count_within_bucket(bucket, scratch_[worker]);
    });
    if (row_sums_) {
      workers_.for_each(chunks_.size(), [&](std::size_t chunk, unsigned) { collect_nets(chunk); });
    }
    if (row_sums_.of_scores) {
      *row_sums_.of_scores = {};
      for (const TableMoments& each : of_scores_) *row_sums_.of_scores += each;
    }
    return totals;
  }

 private:
  ChunkRows rows_of(std::size_t chunk) const {
    const std::size_t begin = chunks_[chunk].begin;
    return {chunks_[chunk].size(), partition_.bucket_of_row() + begin, marks_ + begin,
            weights_.from(begin)};
  }

  // For each chunk and bucket, the event weight before the chunk and the partner weight after it.
  void tabulate_chunks() {
    const std::size_t width = partition_.buckets();
    const std::size_t cells = (chunks_.size() + 1) * width;
    events_before_.assign(cells, 0);
    partners_from_.assign(row_sums_ ? cells : 0, 0);
    workers_.for_each(chunks_.size(), [&](std::size_t chunk, unsigned) {
      const ChunkRows rows = rows_of(chunk);
      Weight* events = &events_before_[(chunk + 1) * width];
      for (std::size_t i = 0; i < rows.size(); ++i) events[rows.rank(i)] += rows.as_event(i);
      if (!row_sums_) return;
      Weight* partners = &partners_from_[chunk * width];
      for (std::size_t i = 0; i < rows.size(); ++i) partners[rows.rank(i)] += rows.as_partner(i);
    });
    for (std::size_t at = width; at < cells; ++at) events_before_[at] += events_before_[at - width];
    for (std::size_t at = partners_from_.size(); at-- > width;) {
      partners_from_[at - width] += partners_from_[at];
    }
  }

  Totals count_across_buckets(std::size_t chunk, Scratch& scratch) {
    const ChunkRows rows = rows_of(chunk);
    const std::size_t begin = chunks_[chunk].begin;
    const std::size_t width = partition_.buckets();
    const auto before = std::span<const Weight>(events_before_).subspan(chunk * width, width);
    std::span<const Weight> after;
    if (row_sums_) after = std::span(partners_from_).subspan((chunk + 1) * width, width);
    const Total net =
        sweep_both_ways(rows, width, before, after, row_sums_.from(begin), scratch.nodes);
    Totals totals =
        move_to_buckets(chunk, std::accumulate(before.begin(), before.end(), Product{0}));
    totals.net = net;
    return totals;
  }

  // On the way it counts the pairs that do not depend on scores.
  Totals move_to_buckets(std::size_t chunk, Product events_before) {
    const ChunkRows rows = rows_of(chunk);
    const std::size_t begin = chunks_[chunk].begin;
    std::vector<Row> slots = partition_.first_slots(chunk);
    const Key* scores = scores_.data() + begin;
    Record* records = records_.data();
    TimePairs<Weights> pairs{.earlier = events_before};
    Row group = static_cast<Row>(begin);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool opens = rows.opens_group(i);
      pairs.add(opens, rows.as_event(i), rows.as_partner(i));
      group += opens;
      const Row stamp = group << 1 | (rows.marks[i] & kEvent);
      append(records, slots[rows.rank(i)], {{scores[i]}, stamp, rows.weights.of_row(i)});
    }
    return {.comparable = pairs.across, .tied_events = pairs.within};
  }

  Totals count_within_bucket(std::size_t bucket, Scratch& scratch) {
    const Range slots = partition_.slots(bucket);
    if (slots.size() == 0) return {};
    const std::span<Record> records = records_.span().subspan(slots.begin, slots.size());
    const auto note_scores = [&](const auto& opens_level) {
      if (of_scores_.empty()) return;
      of_scores_[bucket] = moments_of_scores(slots, scores_.size(), opens_level);
    };
    if (partition_.holds_one_key(bucket)) {
      note_scores([](std::size_t) { return false; });
      const Totals totals = count_ties<Weights>(BucketRows{records, nullptr}, std::identity{});
      if (row_sums_) {
        for (Record& record : records) record.net = 0;
      }
      return totals;
    }

    const auto order = scratch.sorter.order(records, partition_.bounds(bucket));
    Row* ranks = scratch.ranks.at_least(records.size());
    const BucketRows rows{records, ranks};
    Totals totals;
    Row rank = 0;
    if (scratch.sorter.may_have_ties()) {
      totals = count_ties<Weights>(rows, [=](std::size_t step) { return order[step].index(); });
      Key previous = records[order[0].index()].score;
      for (const auto item : order) {
        const Row i = item.index();
        rank += records[i].score != previous;
        previous = records[i].score;
        ranks[i] = rank;
      }
      ++rank;
    } else {
      for (const auto item : order) ranks[item.index()] = rank++;
    }

    note_scores(
        [=](std::size_t i) { return ranks[order[i].index()] != ranks[order[i - 1].index()]; });

    const auto as_partner = [=](std::size_t i, Weight above_minus_below, Weight) {
      rows.records[i].net = rows.as_partner(i) * above_minus_below;
      return Product{rows.as_partner(i)} * above_minus_below;
    };
    totals.net = sweep<Total>(rows, rank, {}, scratch.nodes, as_partner);
    if (row_sums_) {
      const Reversed<BucketRows> reversed{rows};
      const auto as_event = [=](std::size_t step, Weight above_minus_below, Weight) {
        const std::size_t i = reversed.original(step);
        reversed.rows.records[i].net -= reversed.rows.as_event(i) * above_minus_below;
        return 0;
      };
      sweep<int>(reversed, rank, {}, scratch.nodes, as_event);
    }
    return totals;
  }

  // Handing the slots out again finds each row's record, so records need not carry row numbers.
  void collect_nets(std::size_t chunk) {
    const ChunkRows rows = rows_of(chunk);
    std::vector<Row> slots = partition_.first_slots(chunk);
    Weight* net = row_sums_.net + chunks_[chunk].begin;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Record& record = records_[slots[rows.rank(i)]++];
      prefetch_next_line(&record);
      net[i] += record.net;
    }
  }

  std::span<const Key> scores_;
  const Mark* marks_;
  Weights weights_;
  RowSums<Weight> row_sums_;
  Workers& workers_;
  std::vector<Range> chunks_;
  Partition partition_;
  Buffer<Record> records_;
  PerWorker<Scratch> scratch_;
  std::vector<TableMoments> of_scores_;  // By bucket.
  std::vector<Weight> events_before_;
  std::vector<Weight> partners_from_;
};

}  // namespace

template <class Weights>
PairTotals<typename Weights::Total> count_pairs(std::span<const Key> scores, const Mark* marks,
                                                Weights weights,
                                                RowSums<typename Weights::Weight> row_sums,
                                                Workers& workers) {
  if (scores.empty()) return {};
  const Route route = route_for_pairs(scores.size(), kFitsInCache);
  if (route == Route::kEachPair) return count_each_pair(scores, marks, weights, row_sums);
  if (route == Route::kOneRound) return count_in_one_round(scores, marks, weights, row_sums);
  return PairCounter<Weights>(scores, marks, weights, row_sums, workers).count();
}

template PairTotals<std::int64_t> count_pairs(std::span<const Key>, const Mark*, UnitWeights,
                                              RowSums<std::int32_t>, Workers&);
template PairTotals<std::int64_t> count_pairs(std::span<const Key>, const Mark*, CountWeights,
                                              RowSums<std::int32_t>, Workers&);
template PairTotals<LongSum> count_pairs(std::span<const Key>, const Mark*, RealWeights,
                                         RowSums<double>, Workers&);

}  // namespace concordant
