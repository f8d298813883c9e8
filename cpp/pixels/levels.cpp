#include "pixels/levels.hpp"

namespace rf {

void read_rgb_levels(const Photograph& photo, int y, int left, int count, std::uint16_t* out) {
  with_sample_reader(photo.depth, [photo, y, left, count, out](auto size, auto level_at) {
    const char* first = photo.at(y, left, 0);
    std::uint16_t* __restrict to = out;
    if (photo.channel_stride == size && photo.column_stride == 3 * size) {
      for (int i = 0; i < 3 * count; ++i) to[i] = level_at(first + i * size);
      return;
    }
    for (int x = 0; x < count; ++x) {
      for (int c = 0; c < 3; ++c) *to++ = level_at(first + c * photo.channel_stride);
      first += photo.column_stride;
    }
  });
}

void read_channel_levels(const Photograph& photo, int y, int channel, std::uint16_t* out) {
  with_sample_reader(photo.depth, [photo, y, channel, out](auto size, auto level_at) {
    const auto read = [&, first = photo.at(y, 0, channel)](auto stride) {
      std::uint16_t* __restrict to = out;
      for (int x = 0; x < photo.width; ++x) to[x] = level_at(first + x * stride);
    };
    if (photo.column_stride == size) {
      read(size);  // a constant, so the loop vectorises
    } else {
      read(photo.column_stride);
    }
  });
}

void round_to_bytes(const std::uint16_t* levels, int count, std::uint8_t* __restrict out) {
  // (level + 128) / 257, in 16-bit arithmetic.
  for (int i = 0; i < count; ++i) {
    const std::uint16_t raised = std::min<std::uint16_t>(levels[i], 65535 - 128) + 128;
    out[i] = std::uint16_t(raised - (raised >> 8)) >> 8;
  }
}

}  // namespace rf
