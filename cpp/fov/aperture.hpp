// Tells the camera's aperture from other outlines that fit a photograph's edges.
#pragma once

#include "fov/outline.hpp"
#include "fov/regions.hpp"

namespace rf {

// An outline, with the evidence for it.
struct Aperture {
  Outline outline;
  Runs cells;
  Appearance surround;
  std::vector<EdgePoint> inliers;
  float step;      // across the border
  double support;  // the share of the visible border that has an edge point
};

std::optional<Aperture> find_aperture(const Thumbnail& thumbnail, int threads);

}  // namespace rf
