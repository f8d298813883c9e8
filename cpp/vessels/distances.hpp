// Distances from a point to the edge of a mask.
#pragma once

#include "vessels/geometry.hpp"

namespace rf {

// Beyond the radius of any vessel, even at the largest picture size. The work round a branch grows
// with the square of its radius, so without a limit a solid patch would take cubic time.
constexpr int kMaxClearance = 128;

// From a pixel's centre to the nearest one outside the mask or the frame, up to kMaxClearance.
double clearance(Mask mask, Pixel pixel);

// How much mask a ray crosses before it has left, up to `limit`. Unlike a distance transform, this
// has no bias.
double ray_length(Mask mask, Point from, Point direction, double limit);

}  // namespace rf
