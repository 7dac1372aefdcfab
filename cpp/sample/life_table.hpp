// A cohort in which all rows of a cell share one position. Curves, the model of censoring and the
// weights of pairs follow from it by the code that serves for any timeline.
#pragma once

#include "sample/cohort.hpp"
#include "timeline/time_codes.hpp"

namespace concordant {

class LifeTable : public Cohort {
 public:
  // `weights` are by row, and empty if all are 1.
  LifeTable(CohortOptions options, std::shared_ptr<const TimeCodes> codes, Buffer<double> weights,
            Workers& workers);
  // Of rows that are on other machines.
  LifeTable(CohortOptions options, TimeCodes codes, const PooledRows* by_cell);

  const TableTimeline& view() const { return view_; }
  const Timeline& timeline(Workers&) const override { return view_; }

 private:
  void arrange(const PooledRows* by_cell);  // Null if the codes' counts say it all.

  std::shared_ptr<const TimeCodes> codes_;
  Buffer<double> row_weights_;
  std::vector<Row> cells_, bounds_;
  std::vector<Mark> marks_;
  std::vector<std::uint64_t> times_;
  std::vector<double> weights_;
  std::vector<PooledRows> pooled_;
  TableTimeline view_;
};

static_assert(!std::is_convertible_v<TableTimeline, SortedSample>,
              "a cell must not pass for a row");

}  // namespace concordant
