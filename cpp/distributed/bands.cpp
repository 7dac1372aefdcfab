#include "distributed/bands.hpp"

#include "pairs/sample_pairs.hpp"

namespace concordant {
namespace {

// A band as a sorted sample, with the rule for all rows carried over to its positions.
class SortedBand {
 public:
  template <class Weight>
  SortedBand(const TablePairs& all, const BandRows<Weight>& band, Workers& workers)
      : codes(all.table.codes->with_cells(band.score.size(), band.exits, band.entries)),
        order_(band.entries ? 2 * codes.rows() : codes.rows()),
        marks_(order_.span().size()),
        times_(order_.span().size()),
        bounds_(all.table.strata() + 1) {
    sort_by_codes(codes, {order_.data(), marks_.data(), times_.data()}, bounds_, workers);
    if (band.weights) {
      weights_.resize(bounds_.back());
      gather(band.weights, order_.span(),
             [&](std::size_t p, double weight) { weights_[p] = weight; });
    }
    sample = {{.marks = marks_.data(),
               .bounds = bounds_,
               .weights = band.weights ? weights_.data() : nullptr,
               .rows = codes.rows(),
               .time = times_.data(),
               .time_kind = codes.kind},
              order_.span()};
    take_rule(all);
  }

  TimeCodes codes;
  SortedSample sample;
  PairRule rule;

 private:
  void take_rule(const TablePairs& all) {
    const double* of_time = all.rule.uno.inverse ? all.rule.uno.inverse : all.rule.time_weights;
    for (std::size_t s = 0; s < sample.strata(); ++s) {
      last_.push_back(bounds_[s]);
      for (auto [p, end] = all.table.stratum(s); p < end; ++p) {
        const Row rows = codes.counts[all.table.cells[p]];
        if (p < all.rule.last[s]) last_[s] += rows;
        if (of_time) time_weights_.insert(time_weights_.end(), rows, of_time[p]);
      }
    }
    if (of_time) time_weights_.resize(sample.size());
    rule = all.rule;
    rule.first = bounds_.data();
    rule.last = last_.data();
    rule.event_weights = nullptr;
    if (rule.uno.inverse) rule.uno.inverse = time_weights_.data();
    if (rule.time_weights) rule.time_weights = time_weights_.data();
  }

  Buffer<Row> order_;
  Buffer<Mark> marks_;
  Buffer<std::uint64_t> times_;
  std::vector<Row> bounds_, last_;
  std::vector<double> weights_, time_weights_;
};

// Leaves at each exit the sums over all pairs of its row.
template <class Weight>
void gather_at_exits(const SortedSample& sample, const Weight* before, Weight* by_position) {
  std::vector<Weight> at_entry(sample.has_entry() ? sample.rows : 0);
  for (std::size_t p = 0; sample.has_entry() && p < sample.size(); ++p) {
    if (is_entry(sample.marks[p])) at_entry[sample.order[p]] = by_position[p];
  }
  for (const Weight* by_row :
       {before, sample.has_entry() ? std::as_const(at_entry).data() : nullptr}) {
    if (by_row)
      gather(by_row, sample.order, [=](std::size_t p, Weight more) { by_position[p] += more; });
  }
}

// The pairs that one unit of weight in a cell forms with some rows.
struct Meetings {
  double as_event = 0, as_partner = 0;
};

// By cell, for the rows whose weight in a cell is weight_in(cell, its position in the table).
template <class WeightIn>
std::vector<Meetings> find_meetings(const TablePairs& all, const WeightIn& weight_in) {
  const TableTimeline& table = all.table;
  Timeline units = table;
  units.weights = nullptr;
  const PairWeights unit(units, all.rule);
  std::vector<Meetings> found(table.codes->cells());
  for (std::size_t s = 0; s < table.strata(); ++s) {
    const auto [begin, end] = table.stratum(s);
    double earlier_events = 0, earlier_competing = 0, later_partners = 0, later_events = 0;
    for (std::size_t p = begin; p < end; ++p) {
      const double counts = p < all.rule.last[s], weight = weight_in(table.cells[p], p);
      found[table.cells[p]] = {counts * unit.as_later_event(p) * earlier_competing,
                               unit.as_partner(p) * earlier_events};
      earlier_events += counts * unit.as_event(p) * weight;
      earlier_competing += unit.as_competing(p) * weight;
    }
    for (std::size_t p = end; p-- > begin;) {
      const double counts = p < all.rule.last[s], weight = weight_in(table.cells[p], p);
      found[table.cells[p]].as_event += counts * unit.as_event(p) * later_partners;
      found[table.cells[p]].as_partner += unit.as_competing(p) * later_events;
      later_partners += unit.as_partner(p) * weight;
      later_events += counts * unit.as_later_event(p) * weight;
    }
  }
  return found;
}

DoubleDouble product(double a, double b) { return DoubleDouble{a} * DoubleDouble{b}; }

// Both bands see such a pair, so each takes half.
void add_ties_in_time(const TablePairs& all, const BandPlace& place, WideSums* sums) {
  const PairWeights weights(all.table, all.rule);
  for (std::size_t s = 0; s < all.table.strata(); ++s) {
    for (std::size_t p = all.rule.first[s]; p < all.rule.last[s]; ++p) {
      const Row cell = all.table.cells[p];
      if (!is_event(all.table.marks[p]) || !place.has_one_time[cell]) continue;
      const double half = place.in_band[cell] * weights.of_event_time(p) / 2;
      sums[s].totals.tied_events += product(half, all.table.weights[p] - place.in_band[cell]);
      sums[s].totals.tied_both += product(half, place.tied[cell]);
    }
  }
}

}  // namespace

template <class Weight>
std::vector<RowGroup> count_within_band(const TablePairs& all, const BandRows<Weight>& band,
                                        WideSums* sums, Workers& workers) {
  using Count = std::conditional_t<std::is_integral_v<Weight>, std::int64_t, double>;
  const SortedBand sorted(all, band, workers);
  const SortedSample& sample = sorted.sample;
  const Buffer<Weight> comparable(sample.size()), net(sample.size());
  std::vector<PairTotals<Count>> totals(sample.strata());
  add_pairs(sample, band.score, true, sorted.rule,
            RowSums<Weight>{comparable.data(), net.data(), true}, totals.data(), workers);
  gather_at_exits(sample, band.comparable, comparable.data());
  gather_at_exits(sample, band.net, net.data());

  std::vector<RowGroup> groups;
  std::vector<std::size_t> groups_when_opened(band.entries ? sorted.codes.cells() : 1);
  const std::size_t cells_per_stratum = sorted.codes.cells() / sample.strata();
  for (std::size_t s = 0, p = 0; s < sample.strata(); ++s) {
    StratumSums<Count> of_stratum{totals[s], {}};
    for (std::size_t cell = s * cells_per_stratum; p < sample.bounds[s + 1]; ++cell) {
      const std::size_t end = p + sorted.codes.counts[cell], of_earlier_cells = groups.size();
      if (is_entry(sorted.codes.mark_of(cell))) p = end;
      for (; p < end; ++p) {
        const Row entry = band.entries ? sorted.codes.entries[sample.order[p]] : 0;
        if (groups_when_opened[entry] <= of_earlier_cells) {
          groups.push_back({static_cast<Row>(cell), entry, {}, 0, 0});
          groups_when_opened[entry] = groups.size();
        }
        RowGroup& group = groups[groups_when_opened[entry] - 1];
        const double weight = sample.weight(p);
        group.rows += PooledRows::of_row(weight);
        group.weight_by_comparable += weight * comparable[p];
        group.weight_by_net += weight * net[p];
        of_stratum.moments.add(net[p], comparable[p], 1);
      }
    }
    sums[s] += widened(of_stratum);
  }
  return groups;
}

void count_across_bands(const TablePairs& all, std::span<const RowGroup> groups,
                        const BandPlace& place, WideSums* sums) {
  const auto others = [&](Row cell, std::size_t p) {
    return all.table.weights[p] - place.in_band[cell];
  };
  const auto below_less_above = [&](Row cell, std::size_t p) {
    return 2 * place.below[cell] + place.tied[cell] - others(cell, p);
  };
  const std::vector<Meetings> every = find_meetings(all, others);
  const std::vector<Meetings> lower = find_meetings(all, below_less_above);
  const std::vector<Meetings> tied =
      find_meetings(all, [&](Row cell, std::size_t) { return place.tied[cell]; });

  const std::size_t cells_per_stratum = every.size() / all.table.strata();
  for (const auto& [exit, entry, rows, by_comparable, by_net] : groups) {
    double comparable = every.at(exit).as_event + every[exit].as_partner;
    double net = lower[exit].as_event - lower[exit].as_partner;
    if (all.table.has_entry()) {
      comparable += every.at(entry).as_partner;
      net -= lower[entry].as_partner;
    }
    auto& [totals, moments] = sums[exit / cells_per_stratum];
    totals.comparable += product(rows.weight, every[exit].as_event);
    totals.net += product(rows.weight, lower[exit].as_event);
    totals.tied_risk += product(rows.weight, tied[exit].as_event);

    // A row's sum is its part so far plus its weight times the group's part. The first has been
    // squared already, and these are the other terms.
    const DoubleDouble whole_net = DoubleDouble{by_net} + product(net, rows.squared_weight);
    const DoubleDouble whole_comparable =
        DoubleDouble{by_comparable} + product(comparable, rows.squared_weight);
    moments += {DoubleDouble{net} * (DoubleDouble{by_net} + whole_net),
                product(net, by_comparable) + DoubleDouble{comparable} * whole_net,
                DoubleDouble{comparable} * (DoubleDouble{by_comparable} + whole_comparable)};
  }
  add_ties_in_time(all, place, sums);
}

template std::vector<RowGroup> count_within_band(const TablePairs&, const BandRows<std::int32_t>&,
                                                 WideSums*, Workers&);
template std::vector<RowGroup> count_within_band(const TablePairs&, const BandRows<double>&,
                                                 WideSums*, Workers&);

}  // namespace concordant
