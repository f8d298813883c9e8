// A vessel mask as a graph.
#pragma once

#include "vessels/centreline.hpp"

namespace rf {

using Vessel = std::vector<Segment>;  // each begins where the one before it ends

struct VesselGraph {
  std::vector<Vessel> vessels;
  std::vector<Point> junctions;
};

// Only what lies in `frame` counts, and positions count from its corner.
// Sizes follow `diameter`, the field's. The result does not depend on `threads`.
VesselGraph trace_vessels(Mask mask, Box frame, double diameter, int threads);

}  // namespace rf
