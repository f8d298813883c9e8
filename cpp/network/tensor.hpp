// The activations of one layer, and the part of them that is needed.
#pragma once

#include <span>
#include <vector>

#include "base/image.hpp"
#include "simd/table.hpp"

namespace rf {

// Half-open columns of one row.
struct Span {
  int begin = 0, end = 0;

  bool empty() const { return begin >= end; }
  void include(Span other) {
    if (other.empty()) return;
    *this = empty() ? other : Span{std::min(begin, other.begin), std::max(end, other.end)};
  }
};

// Each row has a plane for each group of four channels. A border of one pixel lies all round.
struct Tensor {
  // Before each plane, and after it: the border, and what whole vectors read beyond it.
  static constexpr int kMargin = simd::kBlockPixels;

  std::uint32_t* memory = nullptr;  // 64-byte aligned
  int height = 0, width = 0, groups = 0;

  std::ptrdiff_t pitch() const { return round_up(width, 2 * simd::kBlockPixels) + kMargin; }
  std::size_t size() const { return (height + 2) * groups * pitch() + 4 * kMargin; }
  std::uint32_t* row(int y) const { return memory + kMargin + (y + 1) * groups * pitch(); }

  // Rows -1 and `height` are all border.
  void fill_border(int y, std::span<const std::uint8_t> zero) const {
    for (int group = 0; group < groups; ++group) {
      std::uint32_t level;
      std::memcpy(&level, &zero[group * simd::kGroupChannels], sizeof level);
      std::uint32_t* plane = row(y) + group * pitch();
      if (y < 0 || y == height) std::fill_n(plane, width, level);
      plane[-1] = level;
      plane[width] = level;
    }
  }
};

}  // namespace rf
