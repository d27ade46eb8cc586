#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>

#include <atomic>
#include <initializer_list>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "common/ids.h"
#include "common/interruption.h"

namespace jethro::bindings {

namespace nb = nanobind;

// A read-only, contiguous array from Python, of any shape. It may be a memory map.
template <typename T>
using Input = nb::ndarray<const T, nb::numpy, nb::c_contig, nb::device::cpu>;

// Records cross the boundary as bytes.
using Bytes = Input<std::uint8_t>;

template <typename T>
using Writable = nb::ndarray<T, nb::numpy, nb::c_contig, nb::device::cpu>;

// The values and the offsets of rows of different lengths.
template <typename T>
using Rows = std::tuple<Input<T>, Input<std::int64_t>>;

template <typename T>
using Output = nb::ndarray<T, nb::numpy>;

template <typename T>
std::span<const T> view(const Input<T>& array) {
  return {array.data(), array.size()};
}

template <typename T>
Ragged<T> view(const Input<T>& values, const Input<std::int64_t>& offsets) {
  return {view(values), view(offsets)};
}

template <typename T>
std::span<const T> row(const Input<T>& array, std::size_t index) {
  const std::size_t width = array.size() / array.shape(0);
  return view(array).subspan(index * width, width);
}

template <typename T>
Ragged<T> ragged(const Rows<T>& rows) {
  return view(std::get<0>(rows), std::get<1>(rows));
}

// Views an array's memory as records of the same layout.
template <typename Record, typename T>
std::span<const Record> view_as(const Input<T>& array) {
  return {reinterpret_cast<const Record*>(array.data()), array.nbytes() / sizeof(Record)};
}

// Hands a vector to Python without copying it. The caller holds the GIL.
template <typename T, typename Element = T>
Output<Element> to_array(std::vector<T>&& values, std::initializer_list<std::size_t> shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return Output<Element>(owned->data(), shape, owner);
}

template <typename T>
Output<T> to_array(std::vector<T>&& values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

// Hands records to Python as bytes.
template <typename Record>
Output<std::uint8_t> to_bytes(std::vector<Record>&& records) {
  const std::size_t size = records.size() * sizeof(Record);
  return to_array<Record, std::uint8_t>(std::move(records), {size});
}

template <typename... T>
std::tuple<Output<T>...> to_arrays(std::vector<T>&... vectors) {
  return {to_array(std::move(vectors))...};
}

// The thread that runs Python's signal handlers. Others never wait for the GIL in order to ask.
inline std::atomic<unsigned long> main_thread;

// Ctrl-C ends the work with KeyboardInterrupt, if it calls Interruption::check.
template <typename Work>
auto without_gil(const Work& work) {
  Interruption interruption([] {
    if (PyThread_get_thread_ident() != main_thread) return;
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  const Interruption::Scope scope(&interruption);
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace jethro::bindings
