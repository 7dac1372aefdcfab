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

#pragma pack(push, 4)
struct PlainRecord {
  Key score;
  Row exit;
};
#pragma pack(pop)
struct LateRecord {
  Key score;
  Row exit, entry;
};
struct WeightedRecord {
  Key score;
  Row exit, entry;
  double weight;
};

template <class Count, class Record, bool kMoments>
class ScoreSweep {
  static constexpr bool kWhole = std::is_integral_v<Count>;
  using Weight = std::conditional_t<kWhole, std::int32_t, double>;
  using Weights = std::vector<Weight>;
  using Sums = StratumSums<Count>;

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
      band.sweep(records.data(), sorter.order(records.span()));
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
        } else if (partition.is_narrow(bucket)) {
          band.sweep(in_bucket.data(), sorter.order(in_bucket, partition.bounds(bucket)));
        } else {
          band.sweep(in_bucket.data(), sorter.order(in_bucket));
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

    CONCORDANT_INLINE bool has_entry() const {
      return !std::is_same_v<Record, PlainRecord> && has_entry_;
    }
    CONCORDANT_INLINE View operator()(const Record& record) const {
      const unsigned bits = std::is_same_v<Record, PlainRecord> ? 1 : bits_;
      View row{record.exit >> bits, 0, (record.exit & 1) != 0, 1};
      if constexpr (!std::is_same_v<Record, PlainRecord>) row.entry_rank = record.entry >> bits;
      if constexpr (!kWhole) row.weight = record.weight;
      return row;
    }

   private:
    unsigned bits_;
    bool has_entry_;
  };

  class Band {
   public:
    explicit Band(const ScoreSweep& all)
        : sums(all.sums_.size()),
          state_{Reader(all.codes_),
                 all.codes_.levels * kBitsPerLevel,
                 all.ranks_.data(),
                 {all.ranks_.size(), event_nodes_, all.codes_.levels},
                 {kMoments ? all.ranks_.size() : 0, partner_nodes_, all.codes_.levels},
                 8 * all.events_ > all.rows_,
                 all.table_.pools_counts},
          tied_events_(all.ranks_.size()) {}

    // For a band that is not the lowest.
    void start_from(Masses& below) {
      vectorised([&] {
        state_.events.fill(below.events);
        state_.partners.fill(below.partners);
      });
    }

    void sweep(const Record* records, std::span<const BucketSorter::Item> order) {
      for (std::size_t step = 0; step < order.size();) {
        step = sums.size() == 1 ? sweep_untied<false>(records, order, step)
                                : sweep_untied<true>(records, order, step);
        if (step == order.size()) return;
        const auto record_at = [=](std::size_t i) { return records[order[step + i].index()]; };
        std::size_t size = 2;
        while (step + size < order.size() && record_at(size).score == record_at(0).score) ++size;
        sweep_ties(size, record_at);
        step += size;
      }
    }

    // For rows with one score. Where there are many and only their cells differ, they are pooled.
    template <class RecordAt>
    void sweep_ties(std::size_t size, const RecordAt& record_at) {
      const Reader read = state_.read;
      const std::size_t cells = 2 * tied_events_.size();
      if (!std::is_same_v<Record, PlainRecord> || size < cells) {
        return pass_ties(size, [&](std::size_t i) { return read(record_at(i)); });
      }
      std::vector<Weight> counts(cells);
      in_groups(
          size, [&](std::size_t i) { return record_at(i).exit; },
          [to = counts.data()](std::size_t, Row cell) { ++to[cell]; });
      pass_ties(cells,
                [&](std::size_t cell) { return View{cell / 2, 0, cell % 2 == 1, counts[cell]}; });
    }

    std::vector<Sums> sums;  // Until they are finished, `net` has twice the discordant pairs.

   private:
    // Of the rows in the trees: the events that a row outlives, and the partners that outlive it.
    struct Lower {
      Weight events, partners;
    };

    // A band's trees. The state is small, so that a loop can keep a copy in registers.
    struct State {
      CONCORDANT_INLINE Lower lower(View row) const {
        Lower found{events(row.rank), 0};
        if (read.has_entry()) found.events -= events(row.entry_rank);
        if (kMoments && (are_events_common | row.is_event)) found.partners = partners(row.rank);
        return found;
      }

      CONCORDANT_INLINE void insert(View row) {
        // Where events are common, adding nothing is quicker than a branch.
        if (are_events_common | row.is_event) events.add(row.rank, row.weight * as_event(row));
        if (!kMoments) return;
        partners.add(row.rank, row.weight);
        if (read.has_entry()) partners.add(row.entry_rank, -row.weight);
      }

      CONCORDANT_INLINE void add_row(View row, Lower before, Lower after, Sums& to) const {
        const Count below = Count{before.events} + after.events;
        to.totals.net += row.weight * below;
        const bool are_copies = !kWhole && weights_are_counts;
        if (are_copies) to.totals.tied_both += row.weight * (row.weight - 1) / 2 * as_event(row);
        if (!kMoments) return;
        const Rank& rank = ranks[row.rank];
        Count earlier = rank.earlier_events;
        if (read.has_entry()) earlier -= ranks[row.entry_rank].earlier_events;
        const Count later = rank.later_partners, factor = as_event(row);
        const Count as_earlier = Count{before.partners} + after.partners - later;
        const Weight times = kWhole || are_copies ? row.weight : row.weight * row.weight;
        to.moments.add(earlier - below + factor * as_earlier, earlier + factor * later, times);
      }

      // For each unit of its weight.
      CONCORDANT_INLINE Weight as_event(View row) const {
        return ranks[row.rank].of_event * row.is_event;
      }

      CONCORDANT_INLINE std::size_t stratum(View row) const { return row.rank >> rank_bits; }

      Reader read;
      unsigned rank_bits;
      const Rank* ranks;
      FenwickTree<Weight, kAnyDepth, Side::kBelow> events;
      FenwickTree<Weight, kAnyDepth, Side::kAbove> partners;
      bool are_events_common;
      bool weights_are_counts;
    };

    // Rows with one score meet the trees both before and after they have all been added.
    template <class RowAt>
    void pass_ties(std::size_t size, const RowAt& row_at) {
      Lower* before = before_.at_least(size);
      vectorised([&, before] {
        State state = state_;
        for (std::size_t i = 0; i < size; ++i) before[i] = state.lower(row_at(i));
        for (std::size_t i = 0; i < size; ++i) {
          const View row = row_at(i);
          state.insert(row);
          if (!row.is_event) continue;
          const Count weight = row.weight, among_pooled = kWhole ? weight * (weight - 1) / 2 : 0;
          sums[state.stratum(row)].totals.tied_both +=
              weight * tied_events_[row.rank] + among_pooled * state.as_event(row);
          tied_events_[row.rank] += row.weight * state.as_event(row);
        }
        for (std::size_t i = 0; i < size; ++i) {
          const View row = row_at(i);
          const Lower after = state.lower(row);
          Sums& of_stratum = sums[state.stratum(row)];
          of_stratum.totals.tied_risk += Count{row.weight} * (after.events - before[i].events);
          state.add_row(row, before[i], after, of_stratum);
          tied_events_[row.rank] = 0;
        }
      });
    }

    // Stops at the first row whose score the next one shares.
    template <bool kStrata>
    std::size_t sweep_untied(const Record* records, std::span<const BucketSorter::Item> order,
                             std::size_t first) {
      std::size_t stop = first;
      vectorised([&stop, records, order, first, all = sums.data(), this] {
        State state = state_;
        Sums local;  // Without strata, they stay in registers.
        const auto pass = [&](const Record& record) {
          const View row = state.read(record);
          const Lower lower = state.lower(row);
          state.add_row(row, lower, lower, kStrata ? all[state.stratum(row)] : local);
          state.insert(row);
        };
        const auto* item = order.data() + first;
        const auto* last = &order.back();
        Record record = records[item->index()];
        for (; item < last; ++item) {
          const Record next = records[item[1].index()];
          if (next.score == record.score) break;
          pass(record);
          record = next;
        }
        if (item == last) pass(records[item++->index()]);
        if (!kStrata) *all += local;
        stop = item - order.data();
      });
      return stop;
    }

    std::vector<FenwickNode<Weight>> event_nodes_, partner_nodes_;
    State state_;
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
        if constexpr (std::is_same_v<Record, PlainRecord>) {
          return {keys[i], exits[row]};
        } else if constexpr (kWhole) {
          return {keys[i], exits[row], entries[row]};
        } else {
          return {keys[i], exits[row], entries[row], weights ? weights[row] : 1};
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
        kept += record.weight > 0;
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
      Weight *events = below[band].events.data(), *partners = below[band].partners.data();
      const std::size_t begin = partition.slots(first).begin, end = partition.slots(last - 1).end;
      const auto row_at = [=](std::size_t i) { return read(records[begin + i]); };
      in_groups(end - begin, row_at, [=](std::size_t, View row) {
        events[row.rank] += row.weight * row.is_event;
        if (!kMoments) return;
        partners[row.rank] += row.weight;
        if (read.has_entry()) partners[row.entry_rank] -= row.weight;
      });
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
  const auto count = [&]<class Record>(Record) {
    if (with_moments) return ScoreSweep<Count, Record, true>(table, rule, workers).count(score);
    return ScoreSweep<Count, Record, false>(table, rule, workers).count(score);
  };
  if constexpr (std::is_integral_v<Count>) {
    return table.has_entry() ? count(LateRecord{}) : count(PlainRecord{});
  } else {
    return count(WeightedRecord{});
  }
}

template std::vector<StratumSums<std::int64_t>> count_by_score(const TableTimeline&,
                                                               const PairRule&, const Column&, bool,
                                                               Workers&);
template std::vector<StratumSums<double>> count_by_score(const TableTimeline&, const PairRule&,
                                                         const Column&, bool, Workers&);

}  // namespace concordant
