// The steps in a reduced photograph that could belong to the border of the field of view.
#pragma once

#include <array>
#include <vector>

#include "image.hpp"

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

struct EdgePoint {
  float x, y;
  float out_x, out_y;  // unit normal, towards a side that is calm enough to be the surround
  float step;
};

// Zero crossings of the Laplacian of Gaussian across which the picture changes level and stays
// changed, which vessels and lettering do not. A step with two calm sides appears twice.
std::vector<EdgePoint> find_steps(const Thumbnail& thumbnail);

float median_step(const std::vector<EdgePoint>& points);

// The value below which `share` of the values lie; 0 if there are none.
float quantile(std::vector<float> values, double share);

}  // namespace rf
