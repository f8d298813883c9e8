// Where a vessel ends. Its skeleton cannot tell, since that stops short or hooks into a corner.
#pragma once

#include "vessels/geometry.hpp"

namespace rf {

// Follows the middle of the mask from `from`, heading `outward`, to a square tip or to the centre
// of a round one. `radius` is roughly the vessel's. Returns the way there, which may be empty.
std::vector<Point> follow_to_tip(Mask mask, Point from, Point outward, double radius);

}  // namespace rf
