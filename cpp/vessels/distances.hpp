// Distances from a point to the edge of a mask.
#pragma once

#include "vessels/geometry.hpp"

namespace rf {

// From a pixel's centre to the nearest one outside the mask or the frame.
double clearance(Mask mask, Pixel pixel);

// How much mask a ray crosses before it has left, up to `limit`. Unlike a distance transform, this
// has no bias.
double ray_length(Mask mask, Point from, Point direction, double limit);

}  // namespace rf
