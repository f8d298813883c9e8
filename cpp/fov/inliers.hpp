// Choosing among edge points.
#pragma once

#include <cmath>
#include <iterator>

#include "fov/edges.hpp"

namespace rf {

using EdgePoints = std::vector<EdgePoint>;

template <class Keep>
EdgePoints points_where(const EdgePoints& points, Keep keep) {
  EdgePoints kept;
  std::ranges::copy_if(points, std::back_inserter(kept), keep);
  return kept;
}

template <class Shape>
EdgePoints inliers(const Shape& shape, const EdgePoints& points) {
  return points_where(points, [&](const EdgePoint& point) { return shape.explains(point); });
}

template <class Shape>
int count_inliers(const Shape& shape, const EdgePoints& points) {
  return std::ranges::count_if(points,
                               [&](const EdgePoint& point) { return shape.explains(point); });
}

// Points on the level sides of panels, bars and cuts say nothing about curvature.
inline EdgePoints slanted_points(const EdgePoints& points) {
  constexpr float kMinSine = 0.08f;  // of the angle to the nearer axis
  return points_where(points, [](const EdgePoint& point) {
    return std::min(std::abs(point.out_x), std::abs(point.out_y)) > kMinSine;
  });
}

}  // namespace rf
