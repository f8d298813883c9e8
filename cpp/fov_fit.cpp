#include "fov_fit.hpp"

#include <cmath>
#include <random>
#include <span>

namespace rf {
namespace {

using Points = std::vector<EdgePoint>;

constexpr std::pair<int, int> kSides[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

template <class Keep>
Points select(const Points& points, Keep keep) {
  Points kept;
  std::ranges::copy_if(points, std::back_inserter(kept), keep);
  return kept;
}

template <class Shape>
Points on(const Shape& shape, const Points& points) {
  return select(points, [&](const EdgePoint& point) { return shape.explains(point); });
}

int count_on(const Oval& oval, const Points& points) {
  return std::ranges::count_if(points,
                               [&](const EdgePoint& point) { return oval.explains(point); });
}

// Points on the level sides of panels, bars and cuts say nothing about curvature.
Points slanted(const Points& points) {
  return select(points, [](const EdgePoint& point) {
    return std::min(std::abs(point.out_x), std::abs(point.out_y)) > 0.08f;
  });
}

// Least squares for x^2 + y^2 = a x + b y + c + d (x^2 - y^2), with d = 0 for a circle.
std::optional<Oval> ellipse_through(std::span<const EdgePoint> points, bool is_circle) {
  const int unknowns = is_circle ? 3 : 4;
  if (std::ssize(points) < unknowns) return std::nullopt;
  double system[4][5] = {};
  for (const EdgePoint& point : points) {
    const double x = point.x - points[0].x, y = point.y - points[0].y;
    const double terms[5] = {x, y, 1, x * x - y * y, x * x + y * y};
    for (int i = 0; i < unknowns; ++i) {
      for (int j = 0; j < 5; ++j) system[i][j] += terms[i] * terms[j];
    }
  }
  for (int i = 0; i < unknowns; ++i) {
    if (!(system[i][i] > 1e-9)) return std::nullopt;
    for (int other = 0; other < unknowns; ++other) {
      const double factor = other == i ? 0 : system[other][i] / system[i][i];
      for (int j = 0; j < 5; ++j) system[other][j] -= factor * system[i][j];
    }
  }
  const auto solved = [&](int i) { return i < unknowns ? system[i][4] / system[i][i] : 0; };
  const double weight_x = 1 - solved(3), weight_y = 1 + solved(3);
  if (std::min(weight_x, weight_y) < 0.2) return std::nullopt;  // flatter than 3 : 1
  const double x = solved(0) / (2 * weight_x), y = solved(1) / (2 * weight_y);
  const double level = solved(2) + weight_x * x * x + weight_y * y * y;
  if (!(level > 36 && level < 1e8)) return std::nullopt;
  return Oval{x + points[0].x, y + points[0].y, std::sqrt(level / weight_x),
              std::sqrt(level / weight_y)};
}

// RANSAC. Half of the draws come from the strongest steps, where the border usually is.
std::optional<Oval> consensus_ellipse(const Points& strongest_first, bool is_circle) {
  constexpr int kDraws = 400, kPlausibleDraws = 24, kJurors = 200;
  const int count = strongest_first.size(), needed = is_circle ? 3 : 4;
  if (count < 8) return std::nullopt;
  std::minstd_rand random(12345);
  Points jury;
  for (const EdgePoint& point : strongest_first) {
    if (random() / 64 % count < kJurors) jury.push_back(point);
  }

  std::optional<Oval> best;
  int most = 0;
  Points drawn(needed);
  for (int draw = 0, plausible = 0; draw < kDraws && plausible < kPlausibleDraws; ++draw) {
    const int pool = draw % 2 ? count : std::max(8, count / 3);
    for (EdgePoint& point : drawn) point = strongest_first[random() / 64 % pool];
    const auto oval = ellipse_through(drawn, is_circle);
    if (!oval) continue;
    for (EdgePoint& point : drawn) {  // the inward twin of a point is as good a draw
      const double outward = (point.x - oval->x) * point.out_x + (point.y - oval->y) * point.out_y;
      if (outward < 0) point.out_x *= -1, point.out_y *= -1;
    }
    if (count_on(*oval, drawn) < needed) continue;
    ++plausible;
    const int votes = count_on(*oval, jury);
    if (votes > most) most = votes, best = oval;
  }
  for (int round = 0; best && round < 3; ++round) {
    best = ellipse_through(on(*best, strongest_first), is_circle);
  }
  return best;
}

// The straight edges that face one side, tilted by up to 3 degrees as scanned slides are.
std::vector<Cut> straight_edges(const Points& points, std::pair<int, int> side, int extent) {
  constexpr int kLeastPoints = 8, kMostEdges = 4;
  const auto [side_x, side_y] = side;
  Points facing = select(points, [&](const EdgePoint& point) {
    return point.out_x * side.first + point.out_y * side.second > 0.99f;
  });
  std::vector<Cut> edges;
  std::vector<int> votes(4 * extent);
  while (std::ssize(facing) >= kLeastPoints && edges.size() < kMostEdges) {
    Cut best{};
    int most = 0;
    for (int turn = 0; turn < 11; ++turn) {
      const double tilt = 0.01 * (turn % 2 ? (turn + 1) / 2 : -turn / 2);
      const Cut line{side_x - tilt * side_y, side_y + tilt * side_x, 0};
      std::ranges::fill(votes, 0);
      for (const EdgePoint& point : facing) {
        const int bin = line.distance(point.x, point.y) + 2 * extent;
        if (++votes[bin] > most)
          most = votes[bin], best = {line.out_x, line.out_y, bin + 0.5 - 2 * extent};
      }
    }
    const Points members = on(best, facing);
    if (most < kLeastPoints || members.empty()) break;
    std::erase_if(facing, [&](const EdgePoint& point) { return best.explains(point); });
    std::vector<float> distances;
    for (const EdgePoint& point : members) distances.push_back(best.distance(point.x, point.y));
    best.offset += quantile(std::move(distances), 0.5);
    edges.push_back(best);
  }
  return edges;
}

// A cut spans most of its chord, and the rim does not go on behind it, as it would behind a shadow.
bool cuts_ellipse(const Cut& cut, const Oval& oval, const Points& points, const Points& rim,
                  int frame_length) {
  const bool is_upright = std::abs(cut.out_x) > std::abs(cut.out_y);
  const double depth = -cut.distance(oval.x, oval.y) / (is_upright ? oval.radius_x : oval.radius_y);
  if (depth < 0.3 || depth >= 1) return false;
  const double chord =
      2 * (is_upright ? oval.radius_y : oval.radius_x) * std::sqrt(1 - depth * depth);
  const auto on_chord = std::ranges::count_if(on(cut, points), [&](const EdgePoint& point) {
    return std::abs(is_upright ? point.y - oval.y : point.x - oval.x) < chord / 2;
  });
  const auto behind = std::ranges::count_if(
      rim, [&](const EdgePoint& point) { return cut.distance(point.x, point.y) > 1.5; });
  return on_chord > 0.4 * std::min<double>(chord, frame_length) && behind < 0.15 * on_chord;
}

}  // namespace

std::optional<Outline> fit_ellipse(const Points& points, int height, int width) {
  Points curved = slanted(points);
  std::ranges::stable_sort(curved, std::greater{}, &EdgePoint::step);
  // A circle extrapolates far better across a shadow, so the ellipse must earn its place.
  auto oval = consensus_ellipse(curved, true);
  const auto ellipse = consensus_ellipse(curved, false);
  if (ellipse && (!oval || count_on(*ellipse, curved) > 1.08 * count_on(*oval, curved))) {
    oval = ellipse;
  }
  if (!oval) return std::nullopt;

  Outline outline{*oval, {}};
  const Points rim = on(*oval, curved);
  for (const auto& side : kSides) {
    for (const Cut& cut : straight_edges(points, side, std::max(height, width))) {
      if (cuts_ellipse(cut, *oval, points, rim, side.first ? height : width)) {
        outline.cuts.push_back(cut);
      }
    }
  }
  return outline;
}

std::optional<Outline> fit_rectangle(const Points& points, int height, int width) {
  // How far each side stands from the frame's middle. The innermost long edge wins over a panel's.
  double reach[4];
  bool has_side = false;
  for (int index = 0; index < 4; ++index) {
    const bool is_upright = kSides[index].first;
    const double half = (is_upright ? width : height) / 2.0, length = is_upright ? height : width;
    reach[index] = half;
    float strongest = 0;
    for (const Cut& cut : straight_edges(points, kSides[index], std::max(height, width))) {
      const double distance = -cut.distance(width / 2.0, height / 2.0);
      const Points members = on(cut, points);
      if (distance < 0.2 * half || members.size() < 0.12 * length) continue;
      strongest = std::max(strongest, median_step(members));
      if (median_step(members) < 0.5f * strongest) continue;  // a straight stretch of vessel
      reach[index] = std::min(reach[index], distance);
      has_side = true;
    }
  }
  const double half_x = (reach[0] + reach[1]) / 2, half_y = (reach[2] + reach[3]) / 2;
  const auto rounded = [&](double radius) {
    return Oval{width / 2.0 + reach[1] - half_x,
                height / 2.0 + reach[3] - half_y,
                radius,
                radius,
                half_x - radius,
                half_y - radius};
  };
  const Points curved = slanted(points);
  Oval best = rounded(1);
  int most = 8;
  for (double radius = 3; radius < std::min(half_x, half_y); ++radius) {
    const int votes = count_on(rounded(radius), curved);
    if (votes > most) most = votes, best = rounded(radius), has_side = true;
  }
  return has_side ? std::optional(Outline{best, {}}) : std::nullopt;
}

}  // namespace rf
