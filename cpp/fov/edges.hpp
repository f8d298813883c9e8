// The steps in a reduced photograph that could belong to the border of the field of view.
#pragma once

#include <vector>

#include "fov/thumbnail.hpp"

namespace rf {

struct EdgePoint {
  float x, y;
  float out_x, out_y;  // unit normal, towards a side that is calm enough to be the surround
  float step;
};

// Zero crossings of the Laplacian of Gaussian across which the picture changes level and stays
// changed, which vessels and lettering do not. A step with two calm sides appears twice.
std::vector<EdgePoint> find_steps(const Thumbnail& thumbnail, int threads);

float median_step(const std::vector<EdgePoint>& points);

}  // namespace rf
