// Rows are swept from low scores to high. One small tree holds the events so far by rank, and tells
// each row how many earlier events lie below its score. For the variance, a second holds the
// partners so far. Threads take bands of scores, and a band's trees start with the bands below it.
#include "pairs/by_score.hpp"

#include "pairs/fenwick_tree.hpp"
#include "sort/partition.hpp"
#include "timeline/risk_sets.hpp"

namespace concordant {
namespace {

static_assert(kFanOutBits == kBitsPerLevel);
constexpr std::size_t kRowsInOneSort = 3 * kFitsInCache;
constexpr std::size_t kMostBands = 64;

// Where a row lies in the life table, and with what weight.
struct PlainCells {
  Row exit;
};
struct LateCells {
  Row exit, entry;
};
struct WeightedCells {
  Row exit, entry;
  double weight;
};

#pragma pack(push, 4)
template <class Cells>
struct ScoredRow {
  Key score;
  Cells cells;
};
#pragma pack(pop)

template <class Count, class Cells, bool kMoments>
class ScoreSweep {
  using Record = ScoredRow<Cells>;
  static constexpr bool kPlain = std::is_same_v<Cells, PlainCells>;
  static constexpr bool kWhole = std::is_integral_v<Count>;
  using Weight = std::conditional_t<kWhole, std::int32_t, double>;
  using Weights = std::vector<Weight>;
  using Sums = StratumSums<Count>;
  using Order = std::span<const BucketSorter::Item>;

  // By rank, in all strata.
  struct Masses {
    Weights events, partners;
  };

  // What a row of this rank meets, whatever the scores.
  struct Rank {
    Weight of_event;  // The factor for an event; 0 if it does not count.
    Weight earlier_events, later_partners;
  };

 public:
  ScoreSweep(const TableTimeline& table, const PairRule& rule, Workers& workers)
      : table_(table),
        codes_(*table.codes),
        workers_(workers),
        ranks_(codes_.ranks()),
        sums_(table.strata()) {
    for (std::size_t s = 0; s < table.strata(); ++s) describe_ranks(rule, s);
  }

  std::vector<Sums> count(const Column& score) && {
    const std::size_t rows = codes_.rows();
    const Buffer<Record> records(rows);
    if (rows <= kRowsInOneSort) {
      load(score, {0, rows}, [&](std::size_t begin, std::size_t size, const auto& record_at) {
        for (std::size_t i = 0; i < size; ++i) records[begin + i] = record_at(i);
      });
      Band band(*this);
      BucketSorter sorter;
      band.sweep(records.data(), sorter.order(records.span()), sorter);
      return finished({&band.sums, 1});
    }

    const std::vector<Range> chunks = split_rows(rows);
    Partition partition(score, chunks, workers_);
    workers_.for_each(chunks.size(), [&](std::size_t chunk, unsigned) {
      std::vector<Row> slots = partition.first_slots(chunk);
      load(score, chunks[chunk], [&](std::size_t begin, std::size_t size, const auto& record_at) {
        append_batch(records.data(), slots.data(), partition.bucket_of_row() + begin, size,
                     record_at);
      });
    });
    partition.forget_rows();

    const std::vector<Range> bands = split_buckets(partition);
    std::vector<Masses> below = masses_below(bands, partition, records.data());
    std::vector<std::vector<Sums>> sums(bands.size());
    workers_.for_each(bands.size(), [&](std::size_t index, unsigned) {
      Band band(*this);
      if (index > 0) band.start_from(below[index]);
      BucketSorter sorter;
      for (auto [bucket, end] = bands[index]; bucket < end; ++bucket) {
        const Range slots = partition.slots(bucket);
        const std::span<Record> in_bucket =
            with_weight(records.span().subspan(slots.begin, slots.size()));
        if (partition.holds_one_key(bucket)) {
          band.sweep_ties(in_bucket.size(), [=](std::size_t i) { return in_bucket[i]; });
        } else {
          band.sweep(in_bucket.data(), sorter.order(in_bucket, partition.bounds(bucket)), sorter);
        }
      }
      sums[index] = std::move(band.sums);
    });
    return finished(sums);
  }

 private:
  // A row as the trees see it.
  struct View {
    std::size_t rank, entry_rank;
    bool is_event;
    Weight weight;  // If it is whole, the number of such rows.
  };
  class Reader {
   public:
    explicit Reader(const TimeCodes& codes)
        : bits_(codes.kind_bits), has_entry_(codes.entries.data()) {}

    CONCORDANT_INLINE bool has_entry() const { return !kPlain && has_entry_; }
    CONCORDANT_INLINE View operator()(Cells cells) const {
      const unsigned bits = kPlain ? 1 : bits_;
      View row{cells.exit >> bits, 0, (cells.exit & 1) != 0, 1};
      if constexpr (!kPlain) row.entry_rank = cells.entry >> bits;
      if constexpr (!kWhole) row.weight = cells.weight;
      return row;
    }

   private:
    unsigned bits_;
    bool has_entry_;
  };

  // Of the rows in the trees: the events that a row outlives, and the partners that outlive it.
  struct Lower {
    Weight events, partners;
  };

  // What rows meet whatever their scores. It is small, so that a loop can keep a copy in registers.
  struct Pairs {
    // For each unit of the row's weight.
    CONCORDANT_INLINE Weight as_event(View row) const {
      return ranks[row.rank].of_event * row.is_event;
    }
    // Where events are common, working with a factor of 0 is quicker than a branch.
    CONCORDANT_INLINE bool may_be_event(View row) const {
      return (are_events_common | row.is_event) != 0;
    }
    CONCORDANT_INLINE std::size_t stratum(View row) const { return row.rank >> rank_bits; }

    // From the trees before and after the rows with its score were added.
    template <class AddMoments>
    CONCORDANT_INLINE void add_row(View row, Lower before, Lower after, PairTotals<Count>& totals,
                                   const AddMoments& add_moments) const {
      const Count below = Count{before.events} + after.events;
      totals.net += row.weight * below;
      const bool are_copies = !kWhole && weights_are_counts;
      if (are_copies) totals.tied_both += row.weight * (row.weight - 1) / 2 * as_event(row);
      if (!kMoments) return;
      const Rank& rank = ranks[row.rank];
      Count earlier = rank.earlier_events;
      if (read.has_entry()) earlier -= ranks[row.entry_rank].earlier_events;
      const Count later = rank.later_partners, factor = as_event(row);
      const Count as_earlier = Count{before.partners} + after.partners - later;
      const Weight times = kWhole || are_copies ? row.weight : row.weight * row.weight;
      add_moments(earlier - below + factor * as_earlier, earlier + factor * later, times);
    }
    CONCORDANT_INLINE void add_row(View row, Lower before, Lower after, Sums& to) const {
      add_row(row, before, after, to.totals, [&](auto... terms) { to.moments.add(terms...); });
    }
    // For a batch of rows in one stratum. Whole moments have a loop of their own, which is
    // vectorised.
    CONCORDANT_INLINE Sums sum_untied(const Cells* cells, const Lower* lower,
                                      std::size_t size) const {
      Sums sums;
      if constexpr (kWhole) {
        std::int32_t net[kBatch], comparable[kBatch];
        for (std::size_t i = 0; i < size; ++i) {
          const auto keep = [&](Count of_net, Count of_comparable, Weight) {
            net[i] = static_cast<std::int32_t>(of_net);
            comparable[i] = static_cast<std::int32_t>(of_comparable);
          };
          add_row(read(cells[i]), lower[i], lower[i], sums.totals, keep);
        }
        if (kMoments) sums.moments.add_rows(net, comparable, size);
      } else {
        for (std::size_t i = 0; i < size; ++i) add_row(read(cells[i]), lower[i], lower[i], sums);
      }
      return sums;
    }

    Reader read;
    unsigned rank_bits;
    const Rank* ranks;
    unsigned are_events_common;  // As a bool, the compiler would branch on `is_event` first.
    bool weights_are_counts;
  };

  // The rows so far, by rank.
  template <unsigned kLevels>
  struct Trees {
    using Events = FenwickTree<Weight, kLevels, Side::kBelow>;
    using Partners = FenwickTree<Weight, kLevels, Side::kAbove>;

    CONCORDANT_INLINE Lower lower(View row, const Pairs& pairs) const {
      Lower found{events(row.rank), 0};
      if (pairs.read.has_entry()) found.events -= events(row.entry_rank);
      if (kMoments && pairs.may_be_event(row)) found.partners = partners(row.rank);
      return found;
    }

    CONCORDANT_INLINE void insert(View row, const Pairs& pairs) {
      if (pairs.may_be_event(row)) events.add(row.rank, row.weight * pairs.as_event(row));
      if (!kMoments) return;
      partners.add(row.rank, row.weight);
      if (pairs.read.has_entry()) partners.add(row.entry_rank, -row.weight);
    }

    Events events;
    Partners partners;
  };

  class Band {
   public:
    explicit Band(const ScoreSweep& all)
        : sums(all.sums_.size()),
          levels_(all.codes_.levels),
          pairs_{Reader(all.codes_), levels_ * kBitsPerLevel, all.ranks_.data(),
                 8 * all.events_ > all.rows_, all.table_.pools_counts},
          trees_{{all.ranks_.size(), event_nodes_, levels_},
                 {kMoments ? all.ranks_.size() : 1, partner_nodes_, levels_}},
          tied_events_(all.ranks_.size()) {}

    // For a band that is not the lowest.
    void start_from(Masses& below) {
      vectorised([&] {
        trees_.events.fill(below.events);
        trees_.partners.fill(below.partners);
      });
    }

    void sweep(const Record* records, Order order, const BucketSorter& sorter) {
      // Without strata, a known depth unrolls the trees' loops and keeps their roots in registers.
      const unsigned depth = sums.size() == 1 ? levels_ : kAnyDepth;
      const auto untied = depth == 2   ? &Band::sweep_untied<2>
                          : depth == 3 ? &Band::sweep_untied<3>
                          : depth == 4 ? &Band::sweep_untied<4>
                          : depth == 5 ? &Band::sweep_untied<5>
                                       : &Band::sweep_untied<kAnyDepth>;
      while (!order.empty()) {
        const auto record_at = [=](std::size_t i) { return records[order[i].index()]; };
        const auto ties_with_next = [=](std::size_t i) {
          return i + 1 < order.size() && record_at(i).score == record_at(i + 1).score;
        };
        const std::size_t most = std::min(order.size(), kBatch);
        std::size_t size = sorter.may_have_ties() ? 0 : most;
        while (size < most && !ties_with_next(size)) ++size;
        if (size > 0) {
          (this->*untied)(records, order.first(size));
        } else {
          while (ties_with_next(size)) ++size;
          sweep_ties(++size, record_at);
        }
        order = order.subspan(size);
      }
    }

    // For rows with one score. Where there are many and only their cells differ, they are pooled.
    template <class RecordAt>
    void sweep_ties(std::size_t size, const RecordAt& record_at) {
      const Reader read = pairs_.read;
      const std::size_t cells = 2 * tied_events_.size();
      if (!kPlain || size < cells) {
        return pass_ties(size, [&](std::size_t i) { return read(record_at(i).cells); });
      }
      std::vector<Weight> counts(cells);
      in_groups(
          size, [&](std::size_t i) { return record_at(i).cells.exit; },
          [to = counts.data()](std::size_t, Row cell) { ++to[cell]; });
      pass_ties(cells,
                [&](std::size_t cell) { return View{cell / 2, 0, cell % 2 == 1, counts[cell]}; });
    }

    std::vector<Sums> sums;  // Until they are finished, `net` has twice the discordant pairs.

   private:
    // Rows with one score meet the trees both before and after they have all been added.
    template <class RowAt>
    void pass_ties(std::size_t size, const RowAt& row_at) {
      Lower* before = before_.at_least(size);
      vectorised([&, before, pairs = pairs_] {
        Trees<kAnyDepth> trees = trees_;
        for (std::size_t i = 0; i < size; ++i) before[i] = trees.lower(row_at(i), pairs);
        for (std::size_t i = 0; i < size; ++i) {
          const View row = row_at(i);
          trees.insert(row, pairs);
          if (!row.is_event) continue;
          const Count weight = row.weight, among_pooled = kWhole ? weight * (weight - 1) / 2 : 0;
          sums[pairs.stratum(row)].totals.tied_both +=
              weight * tied_events_[row.rank] + among_pooled * pairs.as_event(row);
          tied_events_[row.rank] += row.weight * pairs.as_event(row);
        }
        for (std::size_t i = 0; i < size; ++i) {
          const View row = row_at(i);
          const Lower after = trees.lower(row, pairs);
          Sums& of_stratum = sums[pairs.stratum(row)];
          of_stratum.totals.tied_risk += Count{row.weight} * (after.events - before[i].events);
          pairs.add_row(row, before[i], after, of_stratum);
          tied_events_[row.rank] = 0;
        }
      });
    }

    // At most a batch of rows, each with a score of its own.
    template <unsigned kLevels>
    void sweep_untied(const Record* records, Order order) {
      vectorised([records, order, all = sums.data(), this] {
        const Pairs pairs = pairs_;
        using Known = Trees<kLevels>;
        Known trees{typename Known::Events(trees_.events),
                    typename Known::Partners(trees_.partners)};
        const std::size_t size = order.size();
        Lower lower[kBatch];
        // A row is read a step early, before the stores that its load would have to wait for.
        Cells cells[kBatch + 1];
        for (std::size_t i = 0; i < size; ++i) cells[i] = records[order[i].index()].cells;
        Cells next = cells[size] = cells[0];
        for (std::size_t i = 0; i < size; ++i) {
          const View row = pairs.read(std::exchange(next, cells[i + 1]));
          lower[i] = trees.lower(row, pairs);
          trees.insert(row, pairs);
        }
        if constexpr (kLevels == kAnyDepth) {
          for (std::size_t i = 0; i < size; ++i) {
            const View row = pairs.read(cells[i]);
            pairs.add_row(row, lower[i], lower[i], all[pairs.stratum(row)]);
          }
        } else {
          *all += pairs.sum_untied(cells, lower, size);
        }
      });
    }

    unsigned levels_;
    std::vector<FenwickNode<Weight>> event_nodes_, partner_nodes_;
    Pairs pairs_;
    Trees<kAnyDepth> trees_;
    Weights tied_events_;  // By rank, among rows with one score.
    Buffer<Lower> before_;
  };

  void describe_ranks(const PairRule& rule, std::size_t stratum) {
    const PairWeights weights(table_, rule);
    const std::span<Rank> ranks = std::span(ranks_).subspan(stratum * codes_.stride, codes_.stride);
    PairTotals<Count>& totals = sums_[stratum].totals;
    // Weights that cancel at entries must leave no trace, which would pass for a pair.
    RunningWeight partners;
    Weights events_at(ranks.size());
    const Range positions = table_.stratum(stratum);
    for (std::size_t p = positions.end; p-- > positions.begin;) {
      rows_ += table_.copies(p) * !is_entry(table_.marks[p]);
      if (is_event(table_.marks[p])) {
        const PooledRows& rows = table_.pooled[p];
        events_ += rows.rows;
        Rank& rank = ranks_[table_.cells[p] >> codes_.kind_bits];
        rank.later_partners = static_cast<Weight>(partners.value());
        if (rule.first[stratum] <= p && p < rule.last[stratum]) {
          rank.of_event = static_cast<Weight>(weights.of_event_time(p));
          events_at[&rank - ranks.data()] = static_cast<Weight>(weights.as_event(p));
          const auto weight = static_cast<Count>(rows.weight);
          const auto squared = static_cast<Count>(rows.squared_weight);
          totals.tied_events += rank.of_event * (weight * weight - squared) / 2;
        }
      }
      partners.change(weights.as_partner(p), weights.sign(p) * table_.rows_with_weight(p));
    }
    Weight events = 0;
    for (std::size_t r = 0; r < ranks.size(); ++r) {
      totals.comparable += Count{events_at[r]} * ranks[r].later_partners;
      ranks[r].earlier_events = std::exchange(events, events + events_at[r]);
    }
  }

  // Calls put(first row, size, record_at) for each batch.
  template <class Put>
  void load(const Column& score, Range rows, const Put put) const {
    const Row* exits = codes_.exits.data();
    const Row* entries = codes_.entries.data() ? codes_.entries.data() : exits;
    const double* weights = table_.row_weights;
    for_each_batch(rows, [&](std::size_t begin, std::size_t size) {
      Key keys[kBatch];
      score.load(begin, size, keys);
      put(begin, size, [=, &keys](std::size_t i) -> Record {
        const std::size_t row = begin + i;
        if constexpr (kPlain) {
          return {keys[i], {exits[row]}};
        } else if constexpr (kWhole) {
          return {keys[i], {exits[row], entries[row]}};
        } else {
          return {keys[i], {exits[row], entries[row], weights ? weights[row] : 1}};
        }
      });
    });
  }

  // A third of a resample's rows have no weight, and need not be sorted.
  static std::span<Record> with_weight(std::span<Record> records) {
    if constexpr (kWhole) {
      return records;
    } else {
      std::size_t kept = 0;
      for (const Record record : records) {
        records[kept] = record;
        kept += record.cells.weight > 0;
      }
      return records.first(kept);
    }
  }

  // Sums of weights depend on where the bands part, so that follows from the data alone.
  std::vector<Range> split_buckets(const Partition& partition) const {
    const std::size_t rows = codes_.rows();
    const std::size_t fitting = rows / std::max(8 * ranks_.size(), 2 * kMinChunk);
    std::size_t count = std::bit_floor(std::clamp<std::size_t>(fitting, 2, kMostBands));
    // Whole numbers add up alike in any bands, and more than a few for each thread only cost.
    const std::size_t for_threads = workers_.count() == 1 ? 1 : 4 * workers_.count();
    if (kWhole) count = std::min(count, std::max(for_threads, rows / kLongestTask));
    std::vector<Range> bands;
    for (std::size_t bucket = 0, first = 0; bucket < partition.buckets(); ++bucket) {
      const bool is_full = partition.slots(bucket).end * count >= (bands.size() + 1) * rows;
      if (!is_full || partition.slots(bucket).size() == 0) continue;
      bands.push_back({std::exchange(first, bucket + 1), bucket + 1});
    }
    return bands;
  }

  Masses no_masses() const {
    return {Weights(ranks_.size()), Weights(kMoments ? ranks_.size() : 0)};
  }

  std::vector<Masses> masses_below(const std::vector<Range>& bands, const Partition& partition,
                                   const Record* records) const {
    std::vector<Masses> below(bands.size());
    workers_.for_each(bands.size(), [&](std::size_t band, unsigned) {
      below[band] = no_masses();
      if (band == 0) return;
      const Reader read(codes_);
      const auto [first, last] = bands[band - 1];
      const std::size_t begin = partition.slots(first).begin, end = partition.slots(last - 1).end;
      Weights by_kind(2 * ranks_.size());  // For each rank: rows without an event, and with one.
      const auto row_at = [=](std::size_t i) { return read(records[begin + i].cells); };
      in_groups(end - begin, row_at, [=, to = by_kind.data()](std::size_t, View row) {
        to[2 * row.rank + row.is_event] += row.weight;
        if (kMoments && read.has_entry()) to[2 * row.entry_rank] -= row.weight;
      });
      for (std::size_t r = 0; r < ranks_.size(); ++r) {
        below[band].events[r] = by_kind[2 * r + 1];
        if (kMoments) below[band].partners[r] = by_kind[2 * r] + by_kind[2 * r + 1];
      }
    });
    for (std::size_t band = 1; band < bands.size(); ++band) {
      for (std::size_t r = 0; r < ranks_.size(); ++r) {
        below[band].events[r] =
            below[band].events[r] * ranks_[r].of_event + below[band - 1].events[r];
        if (kMoments) below[band].partners[r] += below[band - 1].partners[r];
      }
    }
    return below;
  }

  std::vector<Sums> finished(std::span<const std::vector<Sums>> bands) {
    for (std::size_t s = 0; s < sums_.size(); ++s) {
      for (const std::vector<Sums>& band : bands) sums_[s] += band[s];
      sums_[s].totals.net = sums_[s].totals.comparable - sums_[s].totals.net;
    }
    return std::move(sums_);
  }

  const TableTimeline& table_;
  const TimeCodes& codes_;
  Workers& workers_;
  std::vector<Rank> ranks_;
  std::vector<Sums> sums_;
  double events_ = 0, rows_ = 0;
};

}  // namespace

template <class Count>
std::vector<StratumSums<Count>> count_by_score(const TableTimeline& table, const PairRule& rule,
                                               const Column& score, bool with_moments,
                                               Workers& workers) {
  const auto count = [&]<class Cells>(Cells) {
    if (with_moments) return ScoreSweep<Count, Cells, true>(table, rule, workers).count(score);
    return ScoreSweep<Count, Cells, false>(table, rule, workers).count(score);
  };
  if constexpr (std::is_integral_v<Count>) {
    return table.has_entry() ? count(LateCells{}) : count(PlainCells{});
  } else {
    return count(WeightedCells{});
  }
}

template std::vector<StratumSums<std::int64_t>> count_by_score(const TableTimeline&,
                                                               const PairRule&, const Column&, bool,
                                                               Workers&);
template std::vector<StratumSums<double>> count_by_score(const TableTimeline&, const PairRule&,
                                                         const Column&, bool, Workers&);

}  // namespace concordant
