#include "sample/sample.hpp"

#include <cmath>
#include <utility>

namespace concordant {
namespace {

// Whatever the caller's array holds by now, no weight is negative or NaN.
auto scaled_weight(const OutcomeColumns& columns) {
  return [scale = std::ldexp(1.0, -columns.weight_exponent)](double weight) {
    return weight > 0 ? weight * scale : 0;
  };
}

}  // namespace

Sample::Sample(const OutcomeColumns& columns, std::shared_ptr<const CensoringModel> censoring,
               unsigned threads)
    : Cohort({.strata = columns.stratum_count,
              .has_entry = columns.entry.has_value(),
              .has_competing = columns.competing != nullptr,
              .has_sampling_weights = columns.weights != nullptr,
              .has_counts = columns.counts != nullptr,
              .weight_exponent = columns.weight_exponent,
              .censoring = std::move(censoring)}),
      columns_(columns),
      threads_(threads) {}

Sample::Sample(const Sample& original, const SampleChange& change)
    : Cohort(original.options_),
      columns_(original.columns_),
      threads_(original.threads_),
      original_(&original),
      recounts_(change.counts.begin(), change.counts.end()) {
  if (change.censoring) options_.censoring = *change.censoring;
  if (!change.left_out.empty())
    options_.left_out.assign(change.left_out.begin(), change.left_out.end());
  for (const Flag flag : change.kept) factors_.push_back(flag != 0);
  if (!change.drawn.empty()) {
    factors_.assign(units(), 0);
    const auto unit_at = [&](std::size_t i) { return &factors_.at(change.drawn[i]); };
    in_groups(change.drawn.size(), unit_at, [](std::size_t, Row* factor) { ++*factor; });
    are_factors_by_cluster_ = has_clusters();
  }
  options_.has_sampling_weights |= !factors_.empty();
}

Sample::Sample(const Sample& whole, std::size_t stratum, Workers& workers)
    : Cohort(whole.options_), columns_(whole.columns_), threads_(1) {
  options_.strata = 1;
  options_.left_out.clear();
  if (has_censoring_strata()) options_.censoring = nullptr;
  const Sorted& all = whole.sort(workers);
  const Range range = all.view.stratum(stratum);
  const NumberedInStrata& numbers = all.order->rows_in_strata.get(
      [&] { return number_within_strata(all.view, all.view.order.data(), whole.rows()); });
  const auto order = std::make_shared<Order>();
  order->bounds = {0, static_cast<Row>(range.size())};
  SortedSample view{{.marks = all.view.marks + range.begin,
                     .bounds = order->bounds,
                     .weights = all.view.weights ? all.view.weights + range.begin : nullptr,
                     .rows = numbers.counts[stratum],
                     .time = all.view.time + range.begin,
                     .time_kind = all.view.time_kind,
                     .units = has_entry() ? numbers.by_position.data() + range.begin : nullptr,
                     .unit_count = numbers.counts[stratum],
                     .has_clusters = has_clusters(),
                     .counts = all.view.counts ? all.view.counts + range.begin : nullptr},
                    numbers.by_position.span().subspan(range.begin, range.size())};
  if (has_clusters()) {
    const NumberedInStrata& clusters = all.order->clusters_in_strata.get(
        [&] { return number_within_strata(all.view, all.view.units, whole.units()); });
    view.units = clusters.by_position.data() + range.begin;
    view.unit_count = columns_.cluster_count = clusters.counts[stratum];
  }
  rows_in_whole_.resize(view.rows);
  for (std::size_t p = 0; p < range.size(); ++p)
    rows_in_whole_[view.order[p]] = all.view.order[range.begin + p];

  // Being sorted already, it asks of its columns only their size and which there are.
  columns_.time = Column::of_bits({view.time, view.rows}, view.time_kind);
  columns_.strata = nullptr;
  columns_.stratum_count = 1;
  sorted_.get([&] { return Sorted{order, {}, view}; });
  codes_.get([] { return nullptr; });
  if (censoring() && !censoring()->covariates.empty())
    modelled_weights_.get([&] { return whole.ipcw(workers).within(range); });
}

SampleTraits Sample::traits() const {
  return {.has_sampling_weights = has_sampling_weights(),
          .has_counts = has_counts(),
          .has_strata = has_strata(),
          .has_entry = has_entry(),
          .has_competing = has_competing(),
          .has_clusters = has_clusters(),
          .has_censoring_model = censoring() && !has_supplied_curve(),
          .is_still_columns = !original_ && !sorted_.is_made()};
}

void Sample::prepare(Workers& workers) const {
  sort(workers);
  table(workers);
}

const std::shared_ptr<const TimeCodes>& Sample::codes(Workers& workers) const {
  return codes_.get([&]() -> std::shared_ptr<const TimeCodes> {
    if (original_) return original_->codes(workers);
    auto found = TimeCodes::of(columns_, CutsAt::kAllTimes, workers);
    return found ? std::make_shared<TimeCodes>(std::move(*found)) : nullptr;
  });
}

const LifeTable* Sample::table(Workers& workers) const {
  if (!may_use_life_table(traits())) return nullptr;
  const auto make = [&]() -> std::unique_ptr<const LifeTable> {
    if (!codes(workers)) return nullptr;
    return std::make_unique<LifeTable>(options_, codes(workers), weights_by_row(workers), workers);
  };
  return table_.get(make).get();
}

const Cohort& Sample::table_or_rows(Workers& workers) const {
  const LifeTable* found = table(workers);
  if (!found) return *this;
  record_route(Route::kLifeTable);
  return *found;
}

Buffer<double> Sample::weights_by_row(Workers& workers) const {
  if (!has_weights()) return {};
  const LifeTable* earlier = original_ ? original_->table(workers) : nullptr;
  const double* given = earlier ? earlier->view().row_weights : columns_.weights;
  if (!earlier && has_counts()) given = columns_.counts;
  if (!recounts_.empty()) given = recounts_.data();
  Buffer<double> weights(rows());
  for_each_chunk(rows(), workers, [&, to = weights.data()](Range chunk) {
    if (!original_) {
      std::transform(given + chunk.begin, given + chunk.end, to + chunk.begin,
                     scaled_weight(columns_));
      return;
    }
    for (std::size_t row = chunk.begin; row < chunk.end; ++row) {
      to[row] = (given ? given[row] : 1) * (factors_.empty() ? 1 : factors_[row]);
    }
  });
  return weights;
}

const Sample::Sorted& Sample::sort(Workers& workers) const {
  return sorted_.get([&] {
    return original_ ? reweight(original_->sort(workers), workers) : sort_columns(workers);
  });
}

Sample::Sorted Sample::reweight(const Sorted& given, Workers& workers) const {
  Sorted changed{given.order, {}, given.view};
  if (!recounts_.empty()) count_copies(recounts_.data(), changed, workers);
  if (factors_.empty()) return changed;
  changed.weights = Buffer<double>(given.view.size());
  changed.view.weights = changed.weights.data();
  const Row* owners = are_factors_by_cluster_ ? given.view.units : given.view.order.data();
  for_each_chunk(changed.view.size(), workers, [&](Range chunk) {
    gather(factors_.data(), {owners + chunk.begin, chunk.size()}, [&](std::size_t i, Row factor) {
      changed.weights[chunk.begin + i] = given.view.weight(chunk.begin + i) * factor;
    });
  });
  return changed;
}

// The view has any earlier counts, and their weights.
void Sample::count_copies(const double* by_row, Sorted& sorted, Workers& workers) const {
  const SortedSample before = sorted.view;
  sorted.counts = by_position(by_row, before.order, workers, std::identity{});
  sorted.view.weights = sorted.view.counts = sorted.counts.data();
  if (!has_sampling_weights()) return;
  if (!sorted.weights.data()) sorted.weights = Buffer<double>(before.size());
  for_each_chunk(before.size(), workers, [&](Range chunk) {
    for (auto [p, end] = chunk; p < end; ++p)
      sorted.weights[p] = before.weight(p) * before.concentration(p) * sorted.counts[p];
  });
  sorted.view.weights = sorted.weights.data();
}

Sample::Sorted Sample::sort_columns(Workers& workers) const {
  const auto order = std::make_shared<Order>();
  order->order = Buffer<Row>(positions());
  order->marks = Buffer<Mark>(positions());
  order->time = Buffer<std::uint64_t>(positions());
  order->bounds.resize(strata() + 1);
  const SortedColumn out{order->order.data(), order->marks.data(), order->time.data()};
  if (const auto& few = codes(workers); few && takes_counting_sort()) {
    sort_by_codes(*few, out, order->bounds, workers);
  } else {
    sort_outcome(columns_, out, order->bounds, workers);
  }

  Sorted sorted{order, {}, {}};
  SortedSample& view = sorted.view;
  view = {{.marks = order->marks.data(),
           .bounds = order->bounds,
           .rows = rows(),
           .time = order->time.data(),
           .time_kind = columns_.time.kind(),
           .units = has_entry() ? order->order.data() : nullptr,
           .unit_count = units(),
           .has_clusters = has_clusters()},
          order->order.span()};
  if (columns_.weights) {
    sorted.weights = by_position(columns_.weights, view.order, workers, scaled_weight(columns_));
    view.weights = sorted.weights.data();
  }
  if (has_counts()) count_copies(columns_.counts, sorted, workers);
  if (has_clusters()) {
    order->clusters = by_position(columns_.clusters, view.order, workers, std::identity{});
    view.units = order->clusters.data();
  }
  if (has_clusters() && has_strata()) {
    order->in_one_cluster = find_in_one_cluster(view, nullptr, 0);
    view.in_one_cluster = order->in_one_cluster.data();
  }
  return sorted;
}

std::vector<std::int64_t> Sample::rows_by_stratum(Workers& workers) const {
  const Timeline& sample = table_or_rows(workers).timeline(workers);
  std::vector<std::int64_t> found(strata());
  for (std::size_t s = 0; s < strata(); ++s) {
    auto [p, end] = sample.stratum(s);
    const bool are_single = sample.has_single_rows();
    double positions = are_single ? static_cast<double>(end - p) : 0;
    for (; !are_single && p < end; ++p) positions += sample.copies(p);
    found[s] = static_cast<std::int64_t>(positions) / (has_entry() ? 2 : 1);
  }
  return found;
}

const SortedSample& Sample::sorted(Workers& workers) const { return sort(workers).view; }

const Row* Sample::other_ends(Workers& workers) const {
  if (!has_entry()) return nullptr;
  const Sorted& found = sort(workers);
  const auto find = [&] {
    Buffer<Row> ends(found.view.size());
    find_other_ends(found.view, ends.data(), workers);
    return ends;
  };
  return found.order->other_ends.get(find).data();
}

const std::optional<std::vector<Succession>>& Sample::successions(Workers& workers) const {
  const Sorted& found = sort(workers);
  return found.order->successions.get([&] {
    return has_entry() && found.view.has_clusters ? find_successions(found.view) : std::nullopt;
  });
}

const IpcwArrays& Sample::ipcw(Workers& workers) const {
  if (!censoring() || censoring()->covariates.empty()) return Cohort::ipcw(workers);
  return modelled_weights_.get(
      [&] { return weights_from_model(sorted(workers), *censoring(), workers); });
}

std::vector<double> Sample::draws_of_whole_strata(Workers& workers) const {
  const SortedSample& sample = sorted(workers);
  std::vector<double> draws(strata(), 1);
  for (std::size_t s = 0; sample.in_one_cluster && is_resample() && s < strata(); ++s) {
    for (auto [p, end] = sample.stratum(s); p < end && sample.in_one_cluster[p]; ++p) {
      if (sample.weight(p) > 0) draws[s] = factors_[sample.units[p]];
    }
  }
  return draws;
}

SortedSample Sample::with_pairs_drawn_once(const Flag* in_one_cluster, Buffer<double>& storage,
                                           Workers& workers) const {
  SortedSample sample = sorted(workers);
  if (!in_one_cluster || !is_resample()) return sample;
  storage = Buffer<double>(sample.size());
  for (std::size_t p = 0; p < sample.size(); ++p) {
    const double draws = in_one_cluster[p] ? std::max<Row>(factors_[sample.units[p]], 1) : 1;
    storage[p] = sample.weights[p] / std::sqrt(draws);
  }
  sample.weights = storage.data();
  return sample;
}

}  // namespace concordant
