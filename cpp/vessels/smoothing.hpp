// Smooth curves through pixel paths.
#pragma once

#include <vector>

#include "vessels/geometry.hpp"

namespace rf {

class Polyline {
 public:
  void add(Point point);
  double length() const { return distances_.back(); }

  // At `pieces` + 1 even distances from its start to its end.
  std::vector<Point> resample(int pieces) const;

 private:
  std::vector<Point> points_;
  std::vector<double> distances_;
};

struct CurvePoint {
  Point position, tangent;
  double curvature;  // positive for a turn from the columns' axis towards the rows'
};

// Local Gaussian-weighted parabolas, which neither shrink bends nor pull in the ends as a blur
// would. Distances and `sigma` are in pixels along the polyline, which has a point at the least.
class SmoothCurve {
 public:
  SmoothCurve(const Polyline& line, double sigma);

  CurvePoint at(double distance) const;

 private:
  double step_;
  std::vector<Point> samples_;
  std::vector<double> weights_;  // by the distance in samples
};

}  // namespace rf
