// Binary morphology on runs.
#pragma once

#include "masks/runs.hpp"

namespace rf {

// Dilation by the disc x^2 + y^2 <= radius^2, within the frame.
Runs dilate(const Runs& runs, int radius, int height, int width);

// Erosion by the same disc. The frame's edge erodes nothing.
Runs erode(const Runs& runs, int radius, int height, int width);

Runs intersect(const Runs& first, const Runs& second);

}  // namespace rf
