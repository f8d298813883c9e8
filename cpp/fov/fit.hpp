// Robust, deterministic fits of an outline to edge points, in a frame of the given size.
#pragma once

#include "fov/outline.hpp"

namespace rf {

// A circle or an ellipse, with up to one straight cut on each side.
std::optional<Outline> fit_ellipse(const std::vector<EdgePoint>& points, int height, int width,
                                   int threads);

// A rectangle with square or round corners. The frame stands in for the sides that it hides.
std::optional<Outline> fit_rectangle(const std::vector<EdgePoint>& points, int height, int width);

}  // namespace rf
