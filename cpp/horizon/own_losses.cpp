#include "horizon/own_losses.hpp"

namespace concordant {
namespace {

// For each unit of weight, a row loses `factor` times the square of its miss.
struct Loss {
  double factor, perfect, of_example;

  CONCORDANT_INLINE double operator()(double predicted) const {
    return factor * ((perfect - predicted) * (perfect - predicted));
  }
};

std::vector<Row> find_examples(const TableTimeline& table) {
  const TimeCodes& codes = *table.codes;
  std::vector<Row> by_cell(codes.cells()), by_position;
  const std::span<const Row> cells = codes.exits.span();
  for (std::size_t row = 0; row < cells.size(); ++row) by_cell[cells[row]] = static_cast<Row>(row);
  for (const Row cell : table.cells) by_position.push_back(by_cell[cell]);
  return by_position;
}

// Cells by horizons.
std::vector<Loss> losses_by_cell(const TableTimeline& table, const FollowedSample& followed,
                                 const Horizons& horizons, Predictions predictions,
                                 const Row* examples, Workers& workers) {
  std::vector<Loss> losses(table.codes->cells() * horizons.count);
  const Buffer<CaseControlWeight> roles(table.size());
  for (std::size_t h = 0; h < horizons.count; ++h) {
    fill_case_control_weights(followed, horizons, h, roles.data(), workers);
    for (std::size_t p = 0; p < table.size(); ++p) {
      const double weight = roles[p].as_case() + roles[p].as_control();
      const bool is_case = roles[p].as_case() > 0;
      Loss& loss = losses[table.cells[p] * horizons.count + h];
      loss.factor = weight * reciprocal(table.weight(p));
      loss.perfect = is_case != predictions.of_survival;
      loss.of_example = loss(predictions.columns[h][examples[p]]);
    }
  }
  return losses;
}

}  // namespace

OwnLosses::OwnLosses(const TableTimeline& table, const FollowedSample& followed,
                     const Horizons& horizons, Predictions predictions, const double* shares,
                     Workers& workers)
    : examples(find_examples(table)), parts((horizons.count + 1) * table.size()) {
  const TimeCodes& codes = *table.codes;
  const std::size_t count = horizons.count, width = count + 1;
  const auto losses =
      losses_by_cell(table, followed, horizons, predictions, examples.data(), workers);
  const auto add = [&](Range rows, CellResiduals* by_cell) {
    vectorised([=, cells = codes.exits.data(), weights = table.row_weights,
                are_counts = table.pools_counts, all = losses.data(),
                columns = predictions.columns.data()] {
      for (auto row = static_cast<Row>(rows.begin); row < rows.end; ++row) {
        const double weight = weights ? weights[row] : 1,
                     each = are_counts ? 1 / std::max(weight, 1.0) : 1;
        const Loss* loss = all + cells[row] * count;
        CellResiduals* sums = by_cell + cells[row] * width;
        double summed = 0;
        for (std::size_t h = 0; h < count; ++h) {
          const double own = loss[h](columns[h][row]) - loss[h].of_example;
          sums[h].add(weight, own, each);
          summed += shares[h] * own;
        }
        sums[count].add(weight, summed, each);
      }
    });
  };
  const auto by_cell =
      sum_into_table<CellResiduals>(codes.rows(), codes.cells() * width, workers, add);
  for (std::size_t p = 0; p < table.size(); ++p) {
    for (std::size_t h = 0; h < width; ++h) {
      parts[h * table.size() + p] = by_cell[table.cells[p] * width + h];
    }
  }
}

}  // namespace concordant
