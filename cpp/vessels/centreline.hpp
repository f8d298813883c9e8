// The centre line of one vessel, through all its junctions. Lengths are in pixels.
#pragma once

#include "vessels/junctions.hpp"

namespace rf {

struct CentrePoint {
  Point position, tangent;
  double curvature;  // NaN on a vessel that is too short to tell
  double width;      // the mask's; NaN in junctions and tips
};

// A stretch between junctions or ends. Its points are evenly spaced, and include both ends.
struct Segment {
  int from, to;  // junction numbers, or kFreeEnd
  bool is_ring;
  std::vector<CentrePoint> points;
};

// `course` has the arm by which the vessel enters each of its branches, in order.
std::vector<Segment> trace_centre_line(Mask mask, const BranchTree& tree,
                                       const Junctions& junctions, const std::vector<int>& course,
                                       double diameter);

}  // namespace rf
