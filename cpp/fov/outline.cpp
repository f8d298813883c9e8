#include "fov/outline.hpp"

#include <cmath>

namespace rf {
namespace {

constexpr double kMaxDistance = 0.8;    // cells
constexpr double kMinAlignment = 0.96;  // the cosine of 16 degrees

}  // namespace

bool Oval::explains(const EdgePoint& point) const {
  const auto past = [](double offset, double straight) {
    return offset - std::clamp(offset, -straight, straight);
  };
  const double u = past(point.x - x, straight_x) / radius_x;
  const double v = past(point.y - y, straight_y) / radius_y;
  const double normal_x = u / radius_x, normal_y = v / radius_y;
  // To first order, the distance is the implicit equation's residual over its gradient.
  const double square = normal_x * normal_x + normal_y * normal_y;
  const double residual = (u * u + v * v - 1) / 2;
  const double facing = normal_x * point.out_x + normal_y * point.out_y;
  return residual * residual < kMaxDistance * kMaxDistance * square &&
         facing * std::abs(facing) > kMinAlignment * kMinAlignment * square;
}

bool Cut::explains(const EdgePoint& point) const {
  return std::abs(distance(point.x, point.y)) < kMaxDistance &&
         out_x * point.out_x + out_y * point.out_y > kMinAlignment;
}

std::vector<EdgePoint> Outline::inliers(const std::vector<EdgePoint>& points) const {
  std::vector<EdgePoint> found;
  for (const EdgePoint& point : points) {
    const double u = (point.x - oval.x) / (oval.radius_x + oval.straight_x);
    const double v = (point.y - oval.y) / (oval.radius_y + oval.straight_y);
    bool is_on = oval.explains(point), is_cut_off = false;
    for (const Cut& cut : cuts) {
      is_on |= u * u + v * v < 1 && cut.explains(point);
      is_cut_off |= cut.distance(point.x, point.y) > kMaxDistance;
    }
    if (is_on && !is_cut_off) found.push_back(point);
  }
  return found;
}

Runs Outline::rasterise(double scale, int height, int width) const {
  Runs runs;
  for (int row = 0; row < height; ++row) {
    const double y = (row + 0.5) / scale;
    const double v = std::max(0.0, std::abs(y - oval.y) - oval.straight_y) / oval.radius_y;
    if (v > 1) continue;
    const double half = oval.straight_x + oval.radius_x * std::sqrt(1 - v * v);
    double left = oval.x - half, right = oval.x + half;
    for (const Cut& cut : cuts) {
      const double room = -cut.distance(0, y);
      if (cut.out_x > 0) right = std::min(right, room / cut.out_x);
      if (cut.out_x < 0) left = std::max(left, room / cut.out_x);
      if (cut.out_x == 0 && room < 0) right = left;
    }
    const auto column = [&](double x) {
      return int(std::clamp(x * scale + 0.5, 0.0, 1.0 * width));
    };
    if (column(left) < column(right)) runs.push_back({row, column(left), column(right)});
  }
  return runs;
}

}  // namespace rf
