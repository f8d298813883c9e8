// The core's reading of the image rule: a photograph's samples as levels from 0 to 65535.
// Every lossless form of a picture has the same levels, so all that follows is identical to the
// bit.
#pragma once

#include <bit>

#include "base/image.hpp"

namespace rf {

// Calls `visit(size, level_at)`, where level_at(address) reads a sample of `size` bytes.
template <class Visit>
void with_sample_reader(Depth depth, Visit visit) {
  const auto visit_as = [&]<class T>(T, auto to_level) {
    visit(std::integral_constant<int, sizeof(T)>{}, [to_level](const char* at) -> std::uint16_t {
      T value;
      std::memcpy(&value, at, sizeof value);
      return to_level(value);
    });
  };
  const auto from_float = [](auto value) {
    // As integers, floats from 0 up keep their order, and no comparison can trap: this vectorises.
    const int bits = std::bit_cast<int>(float(value) * 65535.0f);
    return int(std::bit_cast<float>(std::min(std::max(bits, 0), std::bit_cast<int>(65535.0f))) +
               0.5f);
  };
  switch (depth) {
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

// For scattered pixels: calls `visit(level)`, with level(y, x, channel).
template <class Visit>
void with_levels(const Photograph& photo, Visit visit) {
  with_sample_reader(photo.depth, [&](int, auto level_at) {
    visit(
        [photo, level_at](int y, int x, int channel) { return level_at(photo.at(y, x, channel)); });
  });
}

// Red, green and blue of `count` pixels of a row, interleaved.
void read_rgb_levels(const Photograph& photo, int y, int left, int count, std::uint16_t* out);

// One channel of a whole row.
void read_channel_levels(const Photograph& photo, int y, int channel, std::uint16_t* out);

void round_to_bytes(const std::uint16_t* levels, int count, std::uint8_t* out);

}  // namespace rf
