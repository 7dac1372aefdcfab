// How a statistic's finished numbers go back: as arrays of records that begin with an Estimate's
// fields.
#pragma once

#include <cstddef>
#include <cstring>
#include <numeric>

#include "bindings/sample.hpp"
#include "sample/pairing.hpp"

namespace concordant {

struct Field {
  const char* name;
  py::dtype type;
  std::size_t offset;
};

#define CONCORDANT_FIELD(Record, name) \
  Field { #name, py::dtype::of<decltype(Record::name)>(), offsetof(Record, name) }

// A record with the fields of an Estimate, and then `more`.
py::dtype record_type_with(std::vector<Field> more, std::size_t size);

// Each record's NumPy type is set once, as the module loads.
template <class Record>
inline py::handle record_type;

template <class Record>
void declare_record(std::vector<Field> more) {
  record_type<Record> = record_type_with(std::move(more), sizeof(Record)).release();
}

// As Output, for a declared record.
template <class Record>
struct Records {
  explicit Records(const Shape& shape, bool wanted = true) {
    if (!wanted) return;
    // NumPy would visit every field as it makes and frees records of its own, so they are a view.
    const std::size_t count =
        std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
    py::array_t<std::uint64_t> memory(count * sizeof(Record) / sizeof(std::uint64_t));
    data = reinterpret_cast<Record*>(memory.mutable_data());
    array = py::array(py::reinterpret_borrow<py::dtype>(record_type<Record>), shape, data, memory);
  }

  py::object array = py::none();
  Record* data = nullptr;
};

// The common part of any statistic's records.
class Estimates {
 public:
  explicit Estimates(const py::array& given)
      : array_(py::array::ensure(given, py::array::c_style)) {
    require(array_ && static_cast<std::size_t>(array_.itemsize()) >= sizeof(Estimate),
            "not estimates");
  }

  Shape shape() const { return {array_.shape(), array_.shape() + array_.ndim()}; }
  std::size_t size() const { return array_.size(); }
  Estimate operator[](std::size_t index) const {
    Estimate record;
    std::memcpy(&record, static_cast<const char*>(array_.data()) + index * array_.itemsize(),
                sizeof record);
    return record;
  }

 private:
  py::array array_;
};

// Whether these are wanted: standard errors, estimates by stratum, influence by row, covariances
// between models, and those within strata.
using Request = std::tuple<bool, bool, bool, bool, bool>;

template <class Record>
class EstimateArrays {
 public:
  // Without a count there is one estimate, and its array has no dimension.
  EstimateArrays(const Sample& sample, Request request, std::optional<std::size_t> count = {})
      : overall_(count ? Shape{*count} : Shape{}), out_{overall_.data, count.value_or(1)} {
    const auto [errors, by_stratum, by_row, paired, paired_in_strata] = request;
    out_.with_errors = errors;
    if (by_stratum && sample.has_strata()) {
      const Records<Record> strata(count ? Shape{sample.strata(), *count} : Shape{sample.strata()});
      strata_ = strata.array;
      out_.strata = strata.data;
    }
    if (!by_row) return;
    const Output<double> influences(count ? Shape{*count, sample.rows()} : Shape{sample.rows()});
    by_row_ = influences.array;
    out_.by_row = influences.data;
    out_.rows = sample.rows();
  }

  const EstimateOutput<Record>& output() const { return out_; }
  py::tuple to_python() const { return py::make_tuple(overall_.array, strata_, by_row_); }

 private:
  Records<Record> overall_;
  EstimateOutput<Record> out_;
  py::object strata_ = py::none(), by_row_ = py::none();
};

template <class Record>
class ModelArrays {
 public:
  ModelArrays(const Sample& sample, Request request, std::size_t models,
              std::optional<std::size_t> count = {}) {
    require(models > 0, "there is no model");
    for (std::size_t m = 0; m < models; ++m)
      out_.models.push_back(models_.emplace_back(sample, request, count).output());
    const auto [errors, by_stratum, by_row, paired, paired_in_strata] = request;
    if (!paired || !errors) return;
    const auto matrices = [&](Shape shape, py::object& arrays) -> CovarianceOutput {
      if (count) shape.insert(shape.begin(), *count);
      const Output<double> covariance(shape), of_difference(shape);
      arrays = py::make_tuple(covariance.array, of_difference.array);
      return {covariance.data, of_difference.data};
    };
    out_.overall = matrices({models, models}, overall_);
    if (paired_in_strata && out_.models[0].strata)
      out_.strata = matrices({sample.strata(), models, models}, strata_);
  }

  const ModelsOutput<Record>& output() const { return out_; }
  py::tuple to_python() const {
    py::list models;
    for (const EstimateArrays<Record>& each : models_) models.append(each.to_python());
    return py::make_tuple(models, overall_, strata_);
  }

 private:
  std::vector<EstimateArrays<Record>> models_;
  ModelsOutput<Record> out_;
  py::object overall_ = py::none(), strata_ = py::none();
};

// Runs statistic(output, workers) without the GIL.
template <class Record, class Statistic>
py::tuple run_statistic(const Sample& sample, Request request, std::optional<std::size_t> count,
                        const Statistic& statistic) {
  const EstimateArrays<Record> arrays(sample, request, count);
  without_gil(sample.threads(), [&](Workers& workers) { statistic(arrays.output(), workers); });
  return arrays.to_python();
}

}  // namespace concordant
