// Circles and ellipses through edge points, most of which may be outliers.
#pragma once

#include "fov/outline.hpp"

namespace rf {

enum class Conic { kCircle, kEllipse };

// RANSAC with a fixed seed, then least squares on the inliers. The points are sorted by their step.
std::optional<Oval> ransac(Conic conic, const std::vector<EdgePoint>& strongest_first);

}  // namespace rf
