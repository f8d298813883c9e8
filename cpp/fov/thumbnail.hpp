// The reduced photograph in which the border is sought.
#pragma once

#include <array>

#include "base/image.hpp"

namespace rf {

// Lengths are in cells, and the centre of cell (y, x) is at (y + 0.5, x + 0.5).
struct Thumbnail {
  Thumbnail(const Photograph& photo, int threads);

  float brightness(int y, int x) const {
    return std::max({channels[0](y, x), channels[1](y, x), channels[2](y, x)});
  }

  int cell;  // pixels along a cell's side
  int height, width;
  std::array<Plane<float>, 3> channels;  // lightly smoothed, in 8-bit levels
  Plane<float> slope;                    // the steepest channel's gradient, in levels a cell
};

}  // namespace rf
