#include "statistics/roc.hpp"

#include <bit>

#include "sort/sort_records.hpp"

namespace concordant {
namespace {

// A life table's rows by ascending marker.
class TableByMarker {
 public:
  TableByMarker(const SortedSample& table, const Column& marker, Workers& workers)
      : positions_(marker.size()), marks_(marker.size()) {
    const TimeCodes& codes = *table.table->codes;
    std::vector<Row> position_of(codes.cells());
    for (std::size_t p = 0; p < table.size(); ++p)
      position_of[table.order[p]] = static_cast<Row>(p);
    const double* weights = table.table->weights;
    const Row* cells = codes.exits.data();

    // With weights a row's number travels through the sort, and otherwise its cell.
    const auto load = [=](std::size_t begin, std::size_t size, Row* cargo, Flag*) {
      for (std::size_t i = 0, row = begin; i < size; ++i, ++row) {
        cargo[i] = weights ? static_cast<Row>(row) : cells[row];
      }
    };
    const auto store = [to = positions_.data(), marks = marks_.data()](std::size_t i, Key,
                                                                       Row cargo, Mark mark) {
      to[i] = cargo;
      marks[i] = mark;
    };
    sort_records<Row>(marker, load, store, workers);
    if (weights) weights_ = Buffer<double>(marker.size());
    for_each_chunk(marker.size(), workers, [&](Range chunk) {
      const std::span<Row> own = positions_.span().subspan(chunk.begin, chunk.size());
      if (weights) {
        gather(weights, own, [&](std::size_t i, double each) { weights_[chunk.begin + i] = each; });
        gather(cells, own, [=](std::size_t i, Row cell) { own[i] = cell; });
      }
      for (Row& each : own) each = position_of[each];
    });
  }

  MarkerOrder order() const { return {positions_.data(), marks_.data(), weights_.data()}; }

 private:
  Buffer<Row> positions_;
  Buffer<Mark> marks_;
  Buffer<double> weights_;
};

}  // namespace

SortedMarker::SortedMarker(const SortedSample& sample, const Column& marker, bool high_is_risk,
                           bool within_strata, double tolerance, Workers& workers)
    : SortedMarker(sample.size(), marker.kind()) {
  const Row all[] = {0, static_cast<Row>(sample.size())};
  const std::span<const Row> bounds = within_strata ? sample.bounds : all;
  sort_by_marker(sample, marker, high_is_risk, bounds,
                 {positions.data(), marks.data(), values.data()}, workers);
  for (std::size_t i = 1; tolerance > 0 && i < sample.size(); ++i) {
    if (std::bit_cast<double>(values[i]) - std::bit_cast<double>(values[i - 1]) <= tolerance)
      marks[i] = 0;
  }
}

void fit_auc(const Sample& sample, const HorizonTimes& times, const SortedMarker& marker,
             const FitOutput<HorizonCell>& out, Workers& workers) {
  AtHorizons at(sample, times, workers);
  Buffer<double> weights;
  at.sample.weights = sample.with_pairs_drawn_once(at.sample.enclosed, weights, workers).weights;
  fit_at_horizons(at, auc_metric(marker.order(), at.sample.enclosed), Pooling::kPairs, out,
                  workers);
}

bool has_table_for_auc(const Sample& sample, Workers& workers) {
  return sample.strata() == 1 && &table_for_horizons(sample, 1, workers) != &sample;
}

void fit_auc_from_table(const Sample& sample, const HorizonTimes& times, const Column& marker,
                        bool high_is_risk, const FitOutput<HorizonCell>& out, Workers& workers) {
  const AtHorizons at(*sample.table(workers), times, workers);
  const TableByMarker rows(at.sample, marker, workers);
  fit_at_horizons(at, auc_metric(at.sample, rows.order(), high_is_risk), Pooling::kPairs, out,
                  workers);
}

void fit_accuracy(const AtHorizons& at, const SortedMarker& marker, Range range, const Row* cuts,
                  Accuracy measure, const FitOutput<HorizonCell>& out, Workers& workers) {
  const std::size_t strata = at.sample.strata();
  std::vector<HorizonSizes> sizes(out.count * strata);
  Ratios ratios(at, out.count, 0, out);
  const RatioOutput sums = ratios.output();
  PerWorker<HorizonWork> work(workers);
  for_each_or_share(out.count, 1, workers, [&](std::size_t k, Workers& crew, unsigned worker) {
    std::vector<Flag> positive(at.sample.size());
    mark_positives(marker.order(), range, cuts[k], positive.data());
    const Term* terms =
        work[worker].run(at.sample, at.horizons, 0, accuracy_metric(measure, positive.data()), true,
                         &sizes[k * strata], sums.totals + k * strata, crew);
    sums.record(at.sample, k, [terms](std::size_t p) { return terms[p]; }, crew);
  });
  for (std::size_t k = 0; k < out.count; ++k)
    ratios.finish(k, 0, &sizes[k * strata], Pooling::kShare);
}

}  // namespace concordant
