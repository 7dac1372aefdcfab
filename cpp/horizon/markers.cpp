#include "horizon/markers.hpp"

#include <bit>

namespace concordant {

Marker::Marker(const SortedSample& sample, const StridedColumn& column, MarkerOptions options,
               Workers& workers)
    : bounds_(sample.bounds),
      kind_(column.kind()),
      flip_(options.high_is_risk ? 0 : ~Key{0}),
      tolerance_(options.tolerance),
      keys_(sample.size()) {
  for_each_chunk(sample.size(), workers, [&](Range chunk) {
    column.gather(sample.order.subspan(chunk.begin, chunk.size()), keys_.data() + chunk.begin,
                  !options.high_is_risk);
  });
}

const SortedMarker& Marker::within_strata(Workers& workers) const {
  return within_strata_.get([&] { return sort(bounds_, workers); });
}

const SortedMarker& Marker::across_strata(Workers& workers) const {
  if (bounds_.size() == 2) return within_strata(workers);
  const Row all[] = {0, bounds_.back()};
  return across_strata_.get([&] { return sort(all, workers); });
}

SortedMarker Marker::sort(std::span<const Row> bounds, Workers& workers) const {
  const std::size_t size = bounds.back();
  SortedMarker sorted{Buffer<Row>(size), Buffer<Mark>(size), Buffer<std::uint64_t>(size)};
  sort_by_marker(keys_.data(), flip_, kind_, bounds,
                 {sorted.positions.data(), sorted.marks.data(), sorted.values.data()}, workers);
  const auto value = [&](std::size_t i) { return std::bit_cast<double>(sorted.values[i]); };
  for (std::size_t i = 1; tolerance_ > 0 && i < size; ++i) {
    if (value(i) - value(i - 1) <= tolerance_) sorted.marks[i] = 0;
  }
  return sorted;
}

SharedMarkers Models::at(std::size_t horizon, Workers& workers) const {
  SharedMarkers markers;
  for (std::size_t m = 0; m < size(); ++m) {
    const auto read = [&] {
      return std::make_shared<const Marker>(sample_.sorted(workers), column(m, horizon), options,
                                            workers);
    };
    markers.push_back(columns_[m].size() > 1 ? read() : kept_[m].get(read));
  }
  return markers;
}

}  // namespace concordant
