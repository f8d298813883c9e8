// Classes along centre lines, spread over the mask that the lines came from.
#pragma once

#include <span>

#include "base/image.hpp"

namespace rf {

// All that lies within `radius` of the straight line between two points.
struct Stroke {
  double from_y, from_x, to_y, to_x, radius;
  double bits;  // a small whole number; a double, so that strokes are the rows of one array
};

// Each pixel of the mask gets the bits of all strokes that cover it. One that none covers gets
// those of all that would, were their radii r widened to 2 r + 2. Other pixels get 0.
void paint_strokes(Mask mask, std::span<const Stroke> strokes, int threads, View<std::uint8_t> out);

}  // namespace rf
