// Points and directions in the plane.
#pragma once

#include <cmath>
#include <complex>

#include "base/image.hpp"

namespace rf {

using Point = std::complex<double>;  // column + i row; (0, 0) is the first pixel's centre

inline Point point_at(Pixel pixel) { return Point(pixel.x, pixel.y); }
inline double length_of(Point vector) { return std::sqrt(std::norm(vector)); }
inline Point normal_to(Point direction) { return {-direction.imag(), direction.real()}; }
inline double dot(Point a, Point b) { return a.real() * b.real() + a.imag() * b.imag(); }
inline double cross(Point a, Point b) { return dot(normal_to(a), b); }

// From 0 to pi.
inline double angle_between(Point a, Point b) {
  return std::atan2(std::abs(cross(a, b)), dot(a, b));
}

// Along the rows for a vector that has no direction.
inline Point unit(Point vector) {
  constexpr double kMinLength = 1e-9;
  const double length = length_of(vector);
  return length > kMinLength ? vector / length : Point(1, 0);
}

inline Pixel nearest_pixel(Point at) {
  return {int(std::floor(at.imag() + 0.5)), int(std::floor(at.real() + 0.5))};
}

// False beyond the frame.
inline bool contains(Mask mask, Pixel pixel) {
  return pixel.y >= 0 && pixel.y < mask.height && pixel.x >= 0 && pixel.x < mask.width &&
         mask(pixel.y, pixel.x);
}

}  // namespace rf
