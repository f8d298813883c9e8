// The geometry of one branch, on a smoothed centre line. Lengths are in pixels.
#pragma once

#include "vessels/graph.hpp"

namespace rf {

// What is undefined is NaN.
struct BranchShape {
  double start_y, start_x, end_y, end_x;
  double length, chord;
  double calibre;     // the mean width of the mask across the line
  double tortuosity;  // length over chord
  double curvature;   // the mean of its size
};

BranchShape measure_branch(Mask mask, const Branch& branch);

}  // namespace rf
