// Views of pixels that the caller owns, and planes of our own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "base/zeroed.hpp"

namespace rf {

// A contiguous row-major plane.
template <class T>
struct View {
  T* data = nullptr;
  int height = 0, width = 0;

  T* row(int y) const { return data + std::ptrdiff_t{y} * width; }
  T& operator()(int y, int x) const { return row(y)[x]; }
  std::size_t size() const { return std::size_t(height) * width; }
  operator View<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, height, width};
  }
};

// Any byte but 0 is inside. Where a mask is optional, one with no data means the whole frame.
using Mask = View<const std::uint8_t>;

// A plane that owns its pixels, which start at zero.
template <class T>
class Plane : public View<T> {
 public:
  Plane(int rows, int columns) : pixels_(allocate_zeroed(sizeof(T) * rows * columns)) {
    static_cast<View<T>&>(*this) = {static_cast<T*>(pixels_.get()), rows, columns};
  }
  Plane(Plane&&) = default;
  Plane& operator=(Plane&&) = default;

 private:
  Zeroed pixels_;
};

struct Pixel {
  int y, x;
};

// Half-open in both directions.
struct Box {
  int top = 0, left = 0, bottom = 0, right = 0;

  int height() const { return bottom - top; }
  int width() const { return right - left; }
};

enum class Depth { kUint8, kUint12, kUint16, kFloat32, kFloat64 };

// Three channels with any strides, in bytes. Grey has a channel stride of 0.
struct Photograph {
  const char* data;
  int height, width;
  std::ptrdiff_t row_stride, column_stride, channel_stride;
  Depth depth;

  const char* at(int y, int x, int channel) const {
    return data + y * row_stride + x * column_stride + channel * channel_stride;
  }
  // Plain 8-bit RGB rows, which have vectorised paths.
  bool is_packed() const {
    return depth == Depth::kUint8 && column_stride == 3 && channel_stride == 1;
  }
  const std::uint8_t* packed_row(int y) const {
    return reinterpret_cast<const std::uint8_t*>(at(y, 0, 0));
  }
};

inline int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
inline int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace rf
