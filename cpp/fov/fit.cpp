#include "fov/fit.hpp"

#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "base/quantile.hpp"
#include "fov/inliers.hpp"
#include "fov/ransac.hpp"

namespace rf {
namespace {

// A side of the frame, by its outward normal.
struct Side {
  int out_x, out_y;

  bool is_upright() const { return out_x != 0; }
};

constexpr Side kLeft{-1, 0};
constexpr Side kRight{1, 0};
constexpr Side kTop{0, -1};
constexpr Side kBottom{0, 1};

struct HoughPeak {
  Cut line;
  int votes;
};

// The line with the most points, tilted from its side by up to 3 degrees as scanned slides are.
HoughPeak hough_peak(const EdgePoints& points, Side side, int extent) {
  constexpr int kTiltSteps[] = {0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5};  // the straighter wins a tie
  constexpr double kTiltStep = 0.01;                                    // radians
  HoughPeak peak{};
  std::vector<int> votes(4 * extent);
  for (const int steps : kTiltSteps) {
    const double tilt = kTiltStep * steps;
    const Cut line{side.out_x - tilt * side.out_y, side.out_y + tilt * side.out_x, 0};
    std::ranges::fill(votes, 0);
    for (const EdgePoint& point : points) {
      const int bin = line.distance(point.x, point.y) + 2 * extent;
      ++votes[bin];
      if (votes[bin] > peak.votes) {
        peak = {{line.out_x, line.out_y, bin + 0.5 - 2 * extent}, votes[bin]};
      }
    }
  }
  return peak;
}

// The straight edges that face one side, longest first.
std::vector<Cut> straight_edges(const EdgePoints& points, Side side, int extent) {
  constexpr int kMinPoints = 8;
  constexpr int kMaxEdges = 4;
  constexpr float kMinCosine = 0.99f;  // between a point's normal and the side's
  EdgePoints facing = points_where(points, [&](const EdgePoint& point) {
    return point.out_x * side.out_x + point.out_y * side.out_y > kMinCosine;
  });
  std::vector<Cut> edges;
  while (std::ssize(facing) >= kMinPoints && edges.size() < kMaxEdges) {
    const HoughPeak peak = hough_peak(facing, side, extent);
    Cut edge = peak.line;
    const EdgePoints members = inliers(edge, facing);
    if (peak.votes < kMinPoints || members.empty()) break;
    std::erase_if(facing, [&](const EdgePoint& point) { return edge.explains(point); });
    std::vector<float> distances;
    for (const EdgePoint& point : members) distances.push_back(edge.distance(point.x, point.y));
    edge.offset += median(std::move(distances));
    edges.push_back(edge);
  }
  return edges;
}

// A cut spans much of its chord, and the rim does not go on behind it, as it would behind a shadow.
bool cuts_ellipse(const Cut& cut, const Oval& oval, const EdgePoints& points, const EdgePoints& rim,
                  int frame_length) {
  constexpr double kMinOffset = 0.3;  // from the centre, in radii
  constexpr double kMinChordShare = 0.4;
  constexpr double kBehindDistance = 1.5;  // cells
  constexpr double kMaxBehindShare = 0.15;
  const bool is_upright = std::abs(cut.out_x) > std::abs(cut.out_y);
  const double radius_across = is_upright ? oval.radius_x : oval.radius_y;
  const double radius_along = is_upright ? oval.radius_y : oval.radius_x;
  const double offset = -cut.distance(oval.x, oval.y) / radius_across;
  if (offset < kMinOffset || offset >= 1) return false;
  const double chord = 2 * radius_along * std::sqrt(1 - offset * offset);
  const auto on_chord = std::ranges::count_if(inliers(cut, points), [&](const EdgePoint& point) {
    return std::abs(is_upright ? point.y - oval.y : point.x - oval.x) < chord / 2;
  });
  const auto behind = std::ranges::count_if(rim, [&](const EdgePoint& point) {
    return cut.distance(point.x, point.y) > kBehindDistance;
  });
  return on_chord > kMinChordShare * std::min<double>(chord, frame_length) &&
         behind < kMaxBehindShare * on_chord;
}

// A circle extrapolates far better across a shadow, so an ellipse must explain clearly more.
std::optional<Oval> circle_or_ellipse(const EdgePoints& strongest_first, int threads) {
  constexpr double kMinEllipseGain = 1.08;
  std::optional<Oval> circle, ellipse;
  parallel_for(2, threads, [&](int is_ellipse, int) {
    (is_ellipse ? ellipse : circle) =
        ransac(is_ellipse ? Conic::kEllipse : Conic::kCircle, strongest_first);
  });
  if (!circle) return ellipse;
  if (!ellipse) return circle;
  const int on_circle = count_inliers(*circle, strongest_first);
  const int on_ellipse = count_inliers(*ellipse, strongest_first);
  return on_ellipse > kMinEllipseGain * on_circle ? ellipse : circle;
}

// A long straight edge that could be a rectangle's side.
struct SideEdge {
  double distance;  // from the frame's middle
  float step;
};

using SideEdges = std::vector<SideEdge>;  // longest first

SideEdges side_edges(const EdgePoints& points, Side side, int height, int width) {
  constexpr double kMinDistance = 0.2;  // of the way to the frame
  constexpr double kMinLength = 0.12;   // of the frame's side
  const double to_frame = (side.is_upright() ? width : height) / 2.0;
  const double length = side.is_upright() ? height : width;
  SideEdges edges;
  for (const Cut& cut : straight_edges(points, side, std::max(height, width))) {
    const double distance = -cut.distance(width / 2.0, height / 2.0);
    const EdgePoints members = inliers(cut, points);
    if (distance < kMinDistance * to_frame || members.size() < kMinLength * length) continue;
    edges.push_back({std::min(distance, to_frame), median_step(members)});
  }
  return edges;
}

// The step that the border has on most sides. A white bar beside the field has a far larger one.
float usual_step(const std::array<SideEdges, 4>& sides) {
  std::vector<float> strongest;
  for (const SideEdges& edges : sides) {
    if (!edges.empty()) strongest.push_back(std::ranges::max(edges, {}, &SideEdge::step).step);
  }
  return median(std::move(strongest));
}

// The innermost edge wins over a panel's or a bar's.
std::optional<double> distance_to_side(const SideEdges& edges, float border_step) {
  constexpr float kMinStep = 0.5f;  // of the border's; less is a straight stretch of vessel
  std::optional<double> nearest;
  float strongest = 0;
  for (const SideEdge& edge : edges) {
    strongest = std::max(strongest, edge.step);
    if (edge.step < kMinStep * std::min(strongest, border_step)) continue;
    nearest = std::min(nearest.value_or(edge.distance), edge.distance);
  }
  return nearest;
}

}  // namespace

std::optional<Outline> fit_ellipse(const EdgePoints& points, int height, int width, int threads) {
  EdgePoints slanted = slanted_points(points);
  std::ranges::stable_sort(slanted, std::greater{}, &EdgePoint::step);
  const std::optional<Oval> oval = circle_or_ellipse(slanted, threads);
  if (!oval) return std::nullopt;

  const EdgePoints rim = inliers(*oval, slanted);
  const std::array sides{kLeft, kRight, kTop, kBottom};
  std::vector<std::vector<Cut>> cuts(sides.size());
  parallel_for(sides.size(), threads, [&](int index, int) {
    const Side side = sides[index];
    for (const Cut& cut : straight_edges(points, side, std::max(height, width))) {
      if (cuts_ellipse(cut, *oval, points, rim, side.is_upright() ? height : width)) {
        cuts[index].push_back(cut);
      }
    }
  });
  return Outline{*oval, joined(std::move(cuts))};
}

std::optional<Outline> fit_rectangle(const EdgePoints& points, int height, int width) {
  constexpr double kSquareCorner = 1;  // radii in cells
  constexpr double kMinRoundCorner = 3;
  constexpr int kMinCornerPoints = 9;
  const std::array sides{
      side_edges(points, kLeft, height, width), side_edges(points, kRight, height, width),
      side_edges(points, kTop, height, width), side_edges(points, kBottom, height, width)};
  const float border_step = usual_step(sides);
  const auto left = distance_to_side(sides[0], border_step);
  const auto right = distance_to_side(sides[1], border_step);
  const auto top = distance_to_side(sides[2], border_step);
  const auto bottom = distance_to_side(sides[3], border_step);
  const double middle_x = width / 2.0;
  const double middle_y = height / 2.0;
  const double half_x = (left.value_or(middle_x) + right.value_or(middle_x)) / 2;
  const double half_y = (top.value_or(middle_y) + bottom.value_or(middle_y)) / 2;
  const auto with_corners = [&](double radius) {
    return Oval{.x = middle_x + right.value_or(middle_x) - half_x,
                .y = middle_y + bottom.value_or(middle_y) - half_y,
                .radius_x = radius,
                .radius_y = radius,
                .straight_x = half_x - radius,
                .straight_y = half_y - radius};
  };

  const EdgePoints slanted = slanted_points(points);
  std::optional<double> corner;
  int max_inliers = kMinCornerPoints - 1;
  for (double radius = kMinRoundCorner; radius < std::min(half_x, half_y); ++radius) {
    const int found = count_inliers(with_corners(radius), slanted);
    if (found > max_inliers) {
      max_inliers = found;
      corner = radius;
    }
  }
  if (!(left || right || top || bottom || corner)) return std::nullopt;
  return Outline{with_corners(corner.value_or(kSquareCorner)), {}};
}

}  // namespace rf
