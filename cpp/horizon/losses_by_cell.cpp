#include "horizon/losses_by_cell.hpp"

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
std::vector<Loss> losses_of_cells(const TableTimeline& table, std::span<const CasesAndControls> at,
                                  const PredictedColumn* columns, bool is_survival,
                                  const Row* examples) {
  std::vector<Loss> losses(table.codes->cells() * at.size());
  for (std::size_t h = 0; h < at.size(); ++h) {
    for (std::size_t p = 0; p < table.size(); ++p) {
      const CaseControlWeight weight = at[h].weights[p];
      Loss& loss = losses[table.cells[p] * at.size() + h];
      loss.factor = (weight.as_case() + weight.as_control()) * reciprocal(table.weight(p));
      loss.perfect = (weight.as_case() > 0) != is_survival;
      loss.of_example = loss(columns[h][examples[p]]);
    }
  }
  return losses;
}

}  // namespace

Buffer<double> LossesByCell::predicted_for_examples(std::size_t horizon) const {
  Buffer<double> predicted(examples_.size());
  for (std::size_t p = 0; p < examples_.size(); ++p) predicted[p] = columns_[horizon][examples_[p]];
  return predicted;
}

LossesByCell::LossesByCell(const TableTimeline& table, std::span<const CasesAndControls> at,
                           const Models& models, const double* shares, Workers& workers)
    : examples_(find_examples(table)), residuals_((at.size() + 1) * table.size()) {
  const TimeCodes& codes = *table.codes;
  const std::size_t count = at.size(), width = count + 1;
  for (std::size_t h = 0; h < count; ++h)
    columns_.push_back({models.column(0, h).doubles(), models.column(0, h).stride()});
  const auto losses =
      losses_of_cells(table, at, columns_.data(), !models.options.high_is_risk, examples_.data());
  const auto add = [&](Range rows, CellResiduals* by_cell) {
    vectorised([=, cells = codes.exits.data(), weights = table.row_weights,
                are_counts = table.pools_counts, all = losses.data(), columns = columns_.data()] {
      for (auto row = static_cast<Row>(rows.begin); row < rows.end; ++row) {
        const double weight = weights ? weights[row] : 1,
                     each = are_counts ? 1 / std::max(weight, 1.0) : 1;
        const Loss* loss = all + cells[row] * count;
        CellResiduals* sums = by_cell + cells[row] * width;
        double summed = 0;
        for (std::size_t h = 0; h < count; ++h) {
          const double residual = loss[h](columns[h][row]) - loss[h].of_example;
          sums[h].add(weight, residual, each);
          summed += shares[h] * residual;
        }
        sums[count].add(weight, summed, each);
      }
    });
  };
  const auto by_cell =
      sum_into_table<CellResiduals>(codes.rows(), codes.cells() * width, workers, add);
  for (std::size_t p = 0; p < table.size(); ++p) {
    for (std::size_t h = 0; h < width; ++h) {
      residuals_[h * table.size() + p] = by_cell[table.cells[p] * width + h];
    }
  }
}

}  // namespace concordant
