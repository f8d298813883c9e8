// NumPy arrays as the core's views. The Python layer has checked values; this guards memory.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>
#include <optional>

#include "base/image.hpp"

namespace rf::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

// Masks cross as NumPy's bool, and are bytes to the core.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

inline void require(bool condition, const char* message) {
  if (!condition) throw py::value_error(message);
}

template <class T>
View<const Stored<T>> view(const Array<T>& array) {
  require(array.ndim() == 2, "expected a 2-D array");
  return {reinterpret_cast<const Stored<T>*>(array.data()), int(array.shape(0)),
          int(array.shape(1))};
}

template <class T>
View<Stored<T>> writable(Array<T>& array) {
  const auto shape = view(array);
  return {reinterpret_cast<Stored<T>*>(array.mutable_data()), shape.height, shape.width};
}

template <class T, class Shape>
View<const Stored<T>> view_like(const Array<T>& array, const Shape& shape) {
  const auto result = view(array);
  require(result.height == shape.height && result.width == shape.width, "shapes differ");
  return result;
}

template <class T, class Shape>
View<const Stored<T>> view_like(const std::optional<Array<T>>& array, const Shape& shape) {
  return array ? view_like(*array, shape) : View<const Stored<T>>{};
}

template <class T, class Shape>
Array<T> allocate_like(const Shape& shape) {
  return Array<T>({shape.height, shape.width});
}

using Corners = std::array<int, 4>;  // top, left, bottom, right

template <class Shape>
Box box_within(const Corners& corners, const Shape& shape) {
  const Box box{corners[0], corners[1], corners[2], corners[3]};
  require(box.top >= 0 && box.left >= 0 && box.height() > 0 && box.width() > 0 &&
              box.bottom <= shape.height && box.right <= shape.width,
          "the box is empty or leaves the frame");
  return box;
}

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

// Allocates a plane, and lets `fill` write it without the GIL.
template <class T, class Shape, class Fill>
Array<T> produce(const Shape& shape, Fill fill) {
  auto result = allocate_like<T>(shape);
  const auto out = writable(result);
  without_gil([&] { fill(out); });
  return result;
}

template <class T>
bool holds(const py::array& array) {
  return array.dtype().equal(py::dtype::of<T>());
}

// Takes the Python layer's Photograph, which keeps the pixels alive.
inline Photograph photograph(const py::object& photo) {
  const py::array pixels = photo.attr("pixels");
  const bool is_colour = pixels.ndim() == 3;
  require(pixels.size() > 0 && (is_colour ? pixels.shape(2) == 3 : pixels.ndim() == 2),
          "expected (H, W) or (H, W, 3)");
  Depth depth = Depth::kUint8;
  if (holds<std::uint16_t>(pixels)) {
    depth = photo.attr("is_12_bit").cast<bool>() ? Depth::kUint12 : Depth::kUint16;
  } else if (holds<float>(pixels)) {
    depth = Depth::kFloat32;
  } else if (holds<double>(pixels)) {
    depth = Depth::kFloat64;
  } else {
    require(holds<std::uint8_t>(pixels), "unsupported dtype");
  }
  return {static_cast<const char*>(pixels.data()),
          int(pixels.shape(0)),
          int(pixels.shape(1)),
          pixels.strides(0),
          pixels.strides(1),
          is_colour ? pixels.strides(2) : 0,
          depth};
}

}  // namespace rf::bindings
