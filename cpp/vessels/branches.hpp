// A mask's skeleton as ordered paths between its forks and ends.
#pragma once

#include <array>
#include <vector>

#include "masks/runs.hpp"

namespace rf {

constexpr int kFreeEnd = -1;

using Path = std::vector<Pixel>;

struct Fork {
  Pixel pixel;
  double radius;  // of the largest disc around it that fits in the mask
};

struct Branch {
  Path path;                 // of two pixels or more
  std::array<int, 2> forks;  // at its start and its end, or kFreeEnd

  bool is_ring() const {
    return forks[0] == kFreeEnd && path.front().y == path.back().y &&
           path.front().x == path.back().x;
  }
};

struct BranchTree {
  std::vector<Branch> branches;
  std::vector<Fork> forks;
};

double path_length(const Path& path);

// `runs` are the mask's own. Spurs that hardly leave their vessel are pruned, and a speck that
// thins to one pixel has no branch.
BranchTree trace_branches(Mask mask, const Runs& runs);

}  // namespace rf
