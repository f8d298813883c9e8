#include "fov/ransac.hpp"

#include <cmath>
#include <random>

#include "fov/inliers.hpp"

namespace rf {
namespace {

constexpr int kMinPoints = 8;
constexpr int kMaxDraws = 400;
constexpr int kMaxHypotheses = 24;   // draws that fit their own points
constexpr int kScoringPoints = 200;  // about this many score each hypothesis
constexpr int kRefits = 3;

int unknowns_of(Conic conic) { return conic == Conic::kCircle ? 3 : 4; }

// Least squares for x^2 + y^2 = a x + b y + c + d (x^2 - y^2), with d = 0 for a circle, and the
// origin at the first point. Returns a, b, c and d.
std::optional<std::array<double, 4>> solve_conic(Conic conic, const EdgePoints& points) {
  constexpr double kMinPivot = 1e-9;
  const int unknowns = unknowns_of(conic);
  if (std::ssize(points) < unknowns) return std::nullopt;
  double system[4][5] = {};  // the normal equations, with their right side
  for (const EdgePoint& point : points) {
    const double x = point.x - points[0].x;
    const double y = point.y - points[0].y;
    const double terms[5] = {x, y, 1, x * x - y * y, x * x + y * y};
    for (int i = 0; i < unknowns; ++i) {
      for (int j = 0; j < 5; ++j) system[i][j] += terms[i] * terms[j];
    }
  }
  // Gauss-Jordan elimination.
  for (int i = 0; i < unknowns; ++i) {
    if (!(system[i][i] > kMinPivot)) return std::nullopt;
    for (int other = 0; other < unknowns; ++other) {
      if (other == i) continue;
      const double factor = system[other][i] / system[i][i];
      for (int j = 0; j < 5; ++j) system[other][j] -= factor * system[i][j];
    }
  }
  std::array<double, 4> solution{};
  for (int i = 0; i < unknowns; ++i) solution[i] = system[i][4] / system[i][i];
  return solution;
}

std::optional<Oval> least_squares(Conic conic, const EdgePoints& points) {
  constexpr double kMinWeight = 0.2;  // less is flatter than 3 : 1
  constexpr double kMinRadius = 6;    // cells
  constexpr double kMaxRadius = 1e4;
  const auto solution = solve_conic(conic, points);
  if (!solution) return std::nullopt;
  const auto [a, b, c, d] = *solution;
  const double weight_x = 1 - d;
  const double weight_y = 1 + d;
  if (std::min(weight_x, weight_y) < kMinWeight) return std::nullopt;
  const double x = a / (2 * weight_x);
  const double y = b / (2 * weight_y);
  const double square = c + weight_x * x * x + weight_y * y * y;
  if (!(square > kMinRadius * kMinRadius && square < kMaxRadius * kMaxRadius)) return std::nullopt;
  return Oval{x + points[0].x, y + points[0].y, std::sqrt(square / weight_x),
              std::sqrt(square / weight_y)};
}

// A step with two flat sides appears twice, and its inward twin is as good a draw.
void face_outward(const Oval& oval, EdgePoints& points) {
  for (EdgePoint& point : points) {
    const double outward = (point.x - oval.x) * point.out_x + (point.y - oval.y) * point.out_y;
    if (outward >= 0) continue;
    point.out_x = -point.out_x;
    point.out_y = -point.out_y;
  }
}

}  // namespace

std::optional<Oval> ransac(Conic conic, const EdgePoints& strongest_first) {
  const int count = strongest_first.size();
  if (count < kMinPoints) return std::nullopt;
  // The standard's distributions differ between libraries, and this engine's low bits are poor.
  std::minstd_rand engine(12345);
  const auto random_below = [&](int limit) -> int { return engine() / 64 % limit; };
  EdgePoints scoring_points;
  for (const EdgePoint& point : strongest_first) {
    if (random_below(count) < kScoringPoints) scoring_points.push_back(point);
  }

  std::optional<Oval> best;
  int max_inliers = 0;
  int hypotheses = 0;
  EdgePoints sample(unknowns_of(conic));
  for (int draw = 0; draw < kMaxDraws && hypotheses < kMaxHypotheses; ++draw) {
    // Every other draw is from the strongest third of the steps, where the border usually is.
    const int pool = draw % 2 ? count : std::max(kMinPoints, count / 3);
    for (EdgePoint& point : sample) point = strongest_first[random_below(pool)];
    const std::optional<Oval> oval = least_squares(conic, sample);
    if (!oval) continue;
    face_outward(*oval, sample);
    if (count_inliers(*oval, sample) < std::ssize(sample)) continue;
    ++hypotheses;
    const int found = count_inliers(*oval, scoring_points);
    if (found > max_inliers) {
      max_inliers = found;
      best = oval;
    }
  }
  for (int refit = 0; best && refit < kRefits; ++refit) {
    best = least_squares(conic, inliers(*best, strongest_first));
  }
  return best;
}

}  // namespace rf
