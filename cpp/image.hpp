// Views of pixels that the caller owns, and the core's reading of the image rule.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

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
  Plane(int rows, int columns) : pixels_(std::size_t(rows) * columns) {
    static_cast<View<T>&>(*this) = {pixels_.data(), rows, columns};
  }
  Plane(Plane&&) = default;
  Plane& operator=(Plane&&) = default;

 private:
  std::vector<T> pixels_;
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

  // Plain 8-bit RGB rows, which have vectorised paths.
  bool is_packed() const {
    return depth == Depth::kUint8 && column_stride == 3 && channel_stride == 1;
  }
  const std::uint8_t* packed_row(int y) const {
    return reinterpret_cast<const std::uint8_t*>(data + y * row_stride);
  }
};

// Calls `visit(level)`, where level(y, x, channel) spans 0-65535. Every lossless form of a picture
// has the same levels, so all that follows is identical to the bit.
template <class Visit>
void with_levels(const Photograph& photo, Visit visit) {
  const auto visit_as = [&]<class T>(T, auto to_level) {
    visit([photo, to_level](int y, int x, int channel) -> std::uint32_t {
      T value;
      std::memcpy(&value,
                  photo.data + y * photo.row_stride + x * photo.column_stride +
                      channel * photo.channel_stride,
                  sizeof value);
      return to_level(value);
    });
  };
  const auto from_float = [](auto value) {
    return int(std::min(std::max(0.5f, float(value) * 65535.0f + 0.5f), 65535.0f));
  };
  switch (photo.depth) {
    case Depth::kUint8:
      return visit_as(std::uint8_t{}, [](std::uint32_t value) { return value * 257; });
    case Depth::kUint12:
      return visit_as(std::uint16_t{}, [](std::uint32_t v) { return (v * 65535 + 2047) / 4095; });
    case Depth::kUint16:
      return visit_as(std::uint16_t{}, [](std::uint32_t value) { return value; });
    case Depth::kFloat32:
      return visit_as(float{}, from_float);
    case Depth::kFloat64:
      return visit_as(double{}, from_float);
  }
}

inline int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
inline int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace rf
