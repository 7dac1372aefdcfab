#include "statistics/sample.hpp"

#include <cmath>
#include <utility>

namespace concordant {
namespace {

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

}  // namespace

Sample::Sample(const OutcomeColumns& columns, std::shared_ptr<const CensoringModel> censoring,
               unsigned threads)
    : columns_(columns), censoring_(std::move(censoring)), threads_(threads) {}

Sample::Sample(const Sample& original, const double* counts, Workers& workers)
    : Sample(original.columns_, original.censoring_, original.threads_) {
  const SortedSample& sample = original.sorted(workers);
  const Row* units = sample.units ? sample.units : sample.order.data();
  reweight(original, [=](std::size_t p) { return counts[units[p]]; }, workers);
  if (sample.has_clusters) draws_.assign(counts, counts + sample.unit_count);
}

Sample::Sample(const Sample& original, const Flag* rows, Workers& workers)
    : Sample(original.columns_, original.censoring_, original.threads_) {
  const Row* order = original.sorted(workers).order.data();
  reweight(original, [=](std::size_t p) { return rows[order[p]] != 0; }, workers);
}

Sample::Sample(const Sample& original, std::shared_ptr<const CensoringModel> censoring,
               Workers& workers)
    : Sample(original.columns_, std::move(censoring), original.threads_) {
  const Sorted& given = original.sort(workers);
  if (given.view.weights) {
    reweight(original, [](std::size_t) { return 1; }, workers);
  } else {
    sorted_.get([&] { return Sorted{given.order, {}, given.view}; });
  }
}

template <class FactorAt>
void Sample::reweight(const Sample& original, const FactorAt& factor_at, Workers& workers) {
  const Sorted& given = original.sort(workers);
  Sorted own{given.order, Buffer<double>(given.view.size()), given.view};
  own.view.weights = own.weights.data();
  for_each_chunk(own.view.size(), workers, [&](Range chunk) {
    for (std::size_t p = chunk.begin; p < chunk.end; ++p)
      own.weights[p] = given.view.weight(p) * factor_at(p);
  });
  is_reweighted_ = true;
  sorted_.get([&] { return std::move(own); });
}

const OutcomeColumns* Sample::unsorted() const {
  const bool has_options =
      has_weights() || has_strata() || has_entry() || has_competing() || columns_.clusters;
  return has_options || sorted_.is_made() ? nullptr : &columns_;
}

const Sample::Sorted& Sample::sort(Workers& workers) const {
  return sorted_.get([&] {
    const std::size_t size = positions();
    const auto order = std::make_shared<Order>();
    order->order = Buffer<Row>(size);
    order->marks = Buffer<Mark>(size);
    order->time = Buffer<std::uint64_t>(size);
    order->bounds.resize(strata() + 1);
    sort_outcome(columns_, {order->order.data(), order->marks.data(), order->time.data()},
                 order->bounds, workers);

    Sorted sorted{order, {}, {}};
    SortedSample& view = sorted.view;
    view = {.order = order->order.span(),
            .marks = order->marks.data(),
            .bounds = order->bounds,
            .rows = rows(),
            .time = order->time.data(),
            .time_kind = columns_.time.kind(),
            .units = has_entry() ? order->order.data() : nullptr,
            .unit_count = units(),
            .has_clusters = columns_.clusters != nullptr};
    if (columns_.weights) {
      // Whatever the caller's array holds by now, no weight is negative or NaN.
      const auto scaled = [scale = std::ldexp(1.0, -weight_exponent())](double weight) {
        return weight > 0 ? weight * scale : 0;
      };
      sorted.weights = by_position(columns_.weights, view.order, workers, scaled);
      view.weights = sorted.weights.data();
    }
    if (columns_.clusters) {
      order->clusters = by_position(columns_.clusters, view.order, workers, std::identity{});
      view.units = order->clusters.data();
    }
    if (columns_.clusters && has_strata()) {
      order->enclosed = find_enclosed(view, nullptr, 0);
      view.enclosed = order->enclosed.data();
    }
    return sorted;
  });
}

const SortedSample& Sample::sorted(Workers& workers) const { return sort(workers).view; }

const Row* Sample::other_ends(Workers& workers) const {
  if (!has_entry()) return nullptr;
  const Sorted& own = sort(workers);
  const auto find = [&] {
    Buffer<Row> ends(own.view.size());
    find_other_ends(own.view, ends.data(), workers);
    return ends;
  };
  return own.order->other_ends.get(find).data();
}

const std::vector<Succession>& Sample::successions(Workers& workers) const {
  const Sorted& own = sort(workers);
  return own.order->successions.get([&] {
    return has_entry() && own.view.has_clusters ? find_successions(own.view)
                                                : std::vector<Succession>();
  });
}

const ObservationWeights& Sample::own_weights(TimeWeight kind, Workers& workers) const {
  return own_weights_[static_cast<int>(kind)].get(
      [&] { return weights_from_sample(sorted(workers), kind, workers); });
}

const ObservationWeights& Sample::observation(Workers& workers) const {
  if (!censoring_) return own_weights(TimeWeight::kInverseObservation, workers);
  return modelled_weights_.get(
      [&] { return weights_from_model(sorted(workers), *censoring_, workers); });
}

SortedSample Sample::with_pairs_drawn_once(const Flag* enclosed, Buffer<double>& storage,
                                           Workers& workers) const {
  SortedSample sample = sorted(workers);
  if (!enclosed || draws_.empty()) return sample;
  storage = Buffer<double>(sample.size());
  for (std::size_t p = 0; p < sample.size(); ++p) {
    const double draws = enclosed[p] ? std::max(draws_[sample.units[p]], 1.0) : 1;
    storage[p] = sample.weights[p] / std::sqrt(draws);
  }
  sample.weights = storage.data();
  return sample;
}

}  // namespace concordant
