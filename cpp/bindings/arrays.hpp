// What all bindings share. They are the only C++ that knows Python.
//
// Arrays arrive checked and converted. Sizes are checked again, because a mistake in those would
// corrupt memory; indices are trusted only where the core itself made them.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <span>
#include <stdexcept>

#include "base/workers.hpp"
#include "sort/column.hpp"

namespace concordant {

namespace py = pybind11;
using namespace py::literals;

// Checking here, and not in the argument's type, means that nothing is ever cast silently.
template <class T>
bool holds(py::handle array) {
  return py::isinstance<py::array_t<T, py::array::c_style>>(array);
}

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

template <class T>
std::span<const T> view(py::handle object) {
  if (!holds<T>(object)) throw py::type_error("the core needs a contiguous array of another type");
  const auto array = py::reinterpret_borrow<py::array>(object);
  return {static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size())};
}

// Null for None.
template <class T>
const T* data(py::handle array, std::size_t size) {
  if (array.is_none()) return nullptr;
  const auto values = view<T>(array);
  require(values.size() == size, "array sizes differ");
  return values.data();
}

inline const Flag* flags(py::handle array, std::size_t size) {
  return reinterpret_cast<const Flag*>(data<bool>(array, size));
}

// Nothing if it is not a contiguous array of a type that the core reads.
inline std::optional<Column> as_column(py::handle object) {
  std::optional<Column> found;
  const auto is_of = [&]<class T>(T) {
    if (!holds<T>(object)) return false;
    const auto array = py::reinterpret_borrow<py::array>(object);
    found = std::span(static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size()));
    return true;
  };
  is_of(double{}) || is_of(std::int64_t{}) || is_of(float{}) || is_of(std::int32_t{}) ||
      is_of(Key{});
  return found;
}

inline Column column(py::handle array) {
  const std::optional<Column> values = as_column(array);
  if (!values) throw py::type_error("the core needs a contiguous array of another type");
  require(values->size() <= kMaxRows, "too many rows");
  return *values;
}

inline Column column(py::handle array, std::size_t size) {
  const Column values = column(array);
  require(values.size() == size, "array sizes differ");
  return values;
}

// Floats may have any whole stride.
inline StridedColumn strided_column(py::handle object, std::size_t size) {
  std::optional<StridedColumn> found;
  const auto is_of = [&]<class T>(T) {
    if (!py::isinstance<py::array_t<T>>(object)) return false;
    const auto array = py::reinterpret_borrow<py::array>(object);
    const std::ptrdiff_t width = sizeof(T);
    require(array.ndim() == 1 && py::len(array) == size && array.strides(0) % width == 0,
            "not a column");
    found.emplace(std::span(static_cast<const T*>(array.data()), 0), array.strides(0) / width);
    return true;
  };
  return is_of(double{}) || is_of(float{}) ? *found : column(object, size);
}

using Shape = std::vector<std::size_t>;

// A new NumPy array whose elements can be written without the GIL; None if it is not wanted. A
// struct becomes a record array with the struct's field names.
template <class T>
struct Output {
  explicit Output(const Shape& shape, bool wanted = true) {
    if (!wanted) return;
    py::array_t<T> made(shape);
    data = made.mutable_data();
    array = std::move(made);
  }
  explicit Output(std::size_t size, bool wanted = true) : Output(Shape{size}, wanted) {}

  py::object array = py::none();
  T* data = nullptr;
};

template <class T>
py::array_t<T> copied(const std::vector<T>& values) {
  return py::array_t<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// Bits that number_bits wrote, as the numbers they are.
inline py::object as_numbers(const Output<std::uint64_t>& values, NumberKind kind) {
  if (kind == NumberKind::kUnsigned) return values.array;
  return values.array.attr("view")(kind == NumberKind::kFloat ? py::dtype::of<double>()
                                                              : py::dtype::of<std::int64_t>());
}

inline py::object as_number(Key key, NumberKind kind) {
  if (kind == NumberKind::kFloat) return py::float_(to_double(key));
  if (kind == NumberKind::kUnsigned) return py::int_(key);
  return py::int_(static_cast<std::int64_t>(number_bits(key, kind)));
}

inline std::vector<Key> keys(py::handle array) {
  const Column values = column(array);
  std::vector<Key> found(values.size());
  values.load(0, found.size(), found.data());
  return found;
}

inline py::slice first(std::size_t count) { return {0, static_cast<py::ssize_t>(count), 1}; }

// fields("a"_a = 1).a is 1.
template <class... Fields>
py::object fields(Fields&&... named) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> type;
  type.call_once_and_store_result(
      [] { return py::module_::import("types").attr("SimpleNamespace"); });
  return type.get_stored()(std::forward<Fields>(named)...);
}

template <class Kernel>
auto without_gil(unsigned threads, const Kernel& kernel) {
  try {
    py::gil_scoped_release released;
    Workers workers(threads, [] {
      py::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
    return kernel(workers);
  } catch (const std::bad_alloc&) {
    py::set_error(PyExc_MemoryError, "not enough memory for concordant's working arrays");
    throw py::error_already_set();
  }
}

void bind_input(py::module_& m);
void bind_sample(py::module_& m);
void bind_inference(py::module_& m);
void bind_concordance(py::module_& m);
void bind_breakdowns(py::module_& m);
void bind_horizons(py::module_& m);
void bind_calibration(py::module_& m);
void bind_models(py::module_& m);
void bind_cpe(py::module_& m);
void bind_oracle(py::module_& m);
void bind_distributed(py::module_& m);
void bind_sksurv(py::module_& m);
void bind_example(py::module_& m);

}  // namespace concordant
