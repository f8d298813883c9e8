// Connected components of runs.
#pragma once

#include "masks/runs.hpp"

namespace rf {

enum class Connectivity { kFour, kEight };

struct Labels {
  std::vector<int> of_run;  // from 0, in the order of each component's first run
  int count;
};

Labels label(const Runs& runs, Connectivity connectivity);
std::vector<Runs> components(const Runs& runs, Connectivity connectivity);

// The eight-connected components of at least `min_area` pixels.
Runs without_islands(const Runs& runs, int min_area);

// The largest four-connected component, with its holes filled.
Runs largest_solid(const Runs& runs, int height, int width);

}  // namespace rf
