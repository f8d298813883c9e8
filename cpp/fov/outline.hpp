// The convex shapes that camera apertures have.
#pragma once

#include <optional>
#include <vector>

#include "fov/edges.hpp"
#include "masks/runs.hpp"

namespace rf {

// A rectangle swept by an ellipse with level axes: an ellipse where the rectangle is a point, and a
// rounded rectangle where the ellipse is a small circle.
struct Oval {
  double x, y, radius_x, radius_y;
  double straight_x = 0, straight_y = 0;  // half the length of the straight sides

  bool explains(const EdgePoint& point) const;
};

// The half-plane out . (x, y) <= offset.
struct Cut {
  double out_x, out_y, offset;

  double distance(double x, double y) const { return out_x * x + out_y * y - offset; }
  bool explains(const EdgePoint& point) const;
};

struct Outline {
  Oval oval;
  std::vector<Cut> cuts;

  // The edge points that lie on the outline and face the way it does.
  std::vector<EdgePoint> inliers(const std::vector<EdgePoint>& points) const;

  // The pixels whose centres are inside, on a grid of `scale` pixels a cell.
  Runs rasterise(double scale, int height, int width) const;
};

}  // namespace rf
