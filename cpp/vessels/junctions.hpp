// Where branches meet, and which of them continue each other there.
#pragma once

#include "vessels/branches.hpp"
#include "vessels/geometry.hpp"

namespace rf {

constexpr int kNoPartner = -1;

// One end of a branch. The arms of branch b are number 2 b, at its start, and 2 b + 1.
struct Arm {
  int junction = kFreeEnd;
  int margin = 0;            // pixels of the path that the other vessels pull aside
  int partner = kNoPartner;  // the arm by which the same vessel leaves the junction
};

struct Junctions {
  std::vector<Point> positions;
  std::vector<Arm> arms;
  std::vector<bool> is_link;  // for each branch: it lies within a junction, and is no segment
};

// Forks are one junction where their discs overlap, or where two vessels cross at a shallow angle
// and share a stretch. Arms are paired by their direction and width.
Junctions find_junctions(Mask mask, const BranchTree& tree, double diameter);

}  // namespace rf
