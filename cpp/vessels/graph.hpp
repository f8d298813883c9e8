// A vessel mask as a graph of ordered paths along its skeleton.
#pragma once

#include <vector>

#include "base/image.hpp"

namespace rf {

constexpr int kFreeEnd = -1;

struct Branch {
  std::vector<Pixel> path;
  int from, to;  // junction numbers, or kFreeEnd. A ring has neither: its path ends where it began.
  bool is_link;  // lies within one junction, as between the two forks of a crossing
};

struct VesselGraph {
  std::vector<Branch> branches;
  int junctions, end_points;
};

// Spurs that hardly leave their vessel are pruned, and forks whose inscribed discs overlap are one
// junction. A speck that thins to one pixel has no branch.
VesselGraph trace_vessels(Mask mask);

// From a pixel's centre to the nearest one outside the mask or the frame.
double clearance(Mask mask, Pixel pixel);

}  // namespace rf
