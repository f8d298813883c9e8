#include "vessels/centreline.hpp"

#include <cmath>
#include <complex>
#include <span>

namespace rf {
namespace {

using Point = std::complex<double>;  // x + iy

constexpr double kMinSigma = 4;           // path steps: enough to hide the pixel staircase
constexpr double kCurvatureSigmas = 2.5;  // a second derivative needs a wider window
constexpr double kRayStep = 0.25;
// Of the length. Two vessels that touch at their tips trace as one segment whose ends nearly meet,
// and its arc over chord would outweigh the whole eye's.
constexpr double kLoopChord = 0.25;

double size_of(Point vector) { return std::sqrt(std::norm(vector)); }

// Bilinear, and 0 beyond the frame.
double coverage(Mask mask, Point at) {
  const int x = std::floor(at.real()), y = std::floor(at.imag());
  const auto value = [&](int row, int column) {
    return row >= 0 && row < mask.height && column >= 0 && column < mask.width && mask(row, column);
  };
  const double across = at.real() - x, down = at.imag() - y;
  return (value(y, x) * (1 - across) + value(y, x + 1) * across) * (1 - down) +
         (value(y + 1, x) * (1 - across) + value(y + 1, x + 1) * across) * down;
}

// How much mask a ray crosses before it has left. Unlike a distance transform, this has no bias.
double depth(Mask mask, Point from, Point direction, double limit) {
  double total = 0, before = 1;
  for (double distance = kRayStep / 2; distance < limit; distance += kRayStep) {
    const double now = coverage(mask, from + distance * direction);
    if (now == 0 || (before < 0.5 && now > before && distance > 1)) break;
    total += now * kRayStep;
    before = now;
  }
  return total;
}

struct Fit {
  Point position, tangent;
  double curvature;
};

// A Gaussian-weighted parabola, which neither shrinks bends nor pulls in the ends as a blur would.
Fit fit_at(std::span<const Pixel> path, int centre, double sigma) {
  const int count = path.size(), reach = 3 * sigma;
  const Point origin(path[centre].x, path[centre].y);
  if (count < 4) {
    const Point span(path.back().x - path.front().x, path.back().y - path.front().y);
    return {origin, span / std::max(1.0, size_of(span)), 0};
  }
  double m[5] = {};
  Point b[3] = {};
  // A Gaussian's next sample is the last times a ratio, and the ratios are a geometric series.
  const int first = std::max(0, centre - reach);
  const double step = 1 / sigma, start = (first - centre) * step, shrink = std::exp(-step * step);
  double weight = std::exp(-start * start / 2), ratio = std::exp(-(start + step / 2) * step);
  for (int i = first; i <= std::min(count - 1, centre + reach); ++i) {
    const double t = (i - centre) * step;
    double term = weight;
    weight *= ratio;
    ratio *= shrink;
    for (int power = 0; power < 5; ++power, term *= t) {
      m[power] += term;
      if (power < 3) b[power] += term * (Point(path[i].x, path[i].y) - origin);
    }
  }
  const double c00 = m[2] * m[4] - m[3] * m[3], c01 = m[2] * m[3] - m[1] * m[4];
  const double c02 = m[1] * m[3] - m[2] * m[2], c11 = m[0] * m[4] - m[2] * m[2];
  const double c12 = m[1] * m[2] - m[0] * m[3], c22 = m[0] * m[2] - m[1] * m[1];
  const double determinant = m[0] * c00 + m[1] * c01 + m[2] * c02;
  const Point velocity = (c01 * b[0] + c11 * b[1] + c12 * b[2]) / determinant;
  const Point bend = 2.0 * (c02 * b[0] + c12 * b[1] + c22 * b[2]) / determinant;
  const double speed = std::max(1e-9, size_of(velocity));
  return {origin + (c00 * b[0] + c01 * b[1] + c02 * b[2]) / determinant, velocity / speed,
          std::abs((std::conj(velocity) * bend).imag()) / (speed * speed * speed)};
}

struct Tip {
  Point position;
  double distance;  // along the vessel, from where the search began
};

// Follows the middle of the mask to its end: a square tip itself, or the centre of a round one.
Tip find_tip(Mask mask, Point at, Point outward, double radius, double limit) {
  constexpr double kAside = 0.65;
  const auto reach = [&](double aside) {
    const Point start = at + outward * Point(0, aside * radius);
    // A ray beside the vessel's wall is only partly covered all the way.
    return depth(mask, start, outward, limit) / std::max(0.5, coverage(mask, start));
  };
  const auto centre = [&] {
    const Point normal = outward * Point(0, 1);
    const double off = (depth(mask, at, normal, limit) - depth(mask, at, -normal, limit)) / 2;
    at += normal * std::clamp(off, -radius / 2, radius / 2);
  };
  const double stride = std::max(1.0, radius / 2);
  double distance = 0;
  centre();
  for (Point before = at - 3 * stride * outward; distance < limit && reach(0) > radius + stride;) {
    at += stride * outward;
    distance += stride;
    centre();
    outward = (at - before) / size_of(at - before);
    before = at - std::max(2.0, stride) * outward;
  }
  const double middle = reach(0), flanks = (reach(kAside) + reach(-kAside)) / 2;
  const double rounding = (middle - flanks) / (1 - std::sqrt(1 - kAside * kAside));
  const double rest = middle - (rounding > radius / 2 ? radius : 0);
  // The heading lags the bend, so the last stretch is centred too, just short of the tip.
  const double ahead = std::max(0.0, rest - 2);
  at += ahead * outward;
  if (ahead > 0) centre();
  return {at + outward * (rest - ahead), distance + rest};
}

}  // namespace

BranchShape measure_branch(Mask mask, const Branch& branch) {
  std::span<const Pixel> path = branch.path;
  const bool is_ring = path.front().y == path.back().y && path.front().x == path.back().x;
  const bool has_first_tip = branch.from == kFreeEnd && !is_ring;
  const bool has_last_tip = branch.to == kFreeEnd && !is_ring;
  double radius = 0;
  for (int fifth = 1; fifth < 5; ++fifth)
    radius += clearance(mask, path[path.size() * fifth / 5]) / 4;

  // A skeleton hooks into a corner of a tip, so tips are cut off and then found in the mask.
  const int hook = std::min<int>(1.5 * radius + 1, (path.size() - 1) / 3);
  path = path.subspan(has_first_tip * hook, path.size() - (has_first_tip + has_last_tip) * hook);
  const int last = path.size() - 1;
  const double sigma = std::max(kMinSigma, 1.5 * radius), limit = 4 * radius + 4;
  const int pieces = std::ceil(3 * last / sigma);
  // Across a fork, a ray would run along the other vessel.
  const auto margin = [&](int junction, Pixel end) {
    return junction == kFreeEnd ? 0 : 1.5 * clearance(mask, end);
  };
  const auto index_of = [&](std::int64_t piece) { return int(piece * last / pieces); };
  const double middle = index_of(pieces / 2);
  const double first_clear = std::min(margin(branch.from, path.front()), middle);
  const double last_clear = std::max(last - margin(branch.to, path.back()), middle);

  std::vector<Fit> line;
  double length = 0, widths = 0, curvatures = 0;
  int rays = 0;
  for (int piece = 0; piece <= pieces; ++piece) {
    const int index = index_of(piece);
    const Fit fit = fit_at(path, index, sigma);
    if (piece > 0) length += size_of(fit.position - line.back().position);
    line.push_back(fit);
    curvatures += fit_at(path, index, kCurvatureSigmas * sigma).curvature;
    if (index < first_clear || index > last_clear) continue;
    const Point normal = fit.tangent * Point(0, 1), on_path(path[index].x, path[index].y);
    widths += depth(mask, on_path, normal, limit) + depth(mask, on_path, -normal, limit);
    ++rays;
  }
  const double calibre = widths / rays;

  const auto extend = [&](bool has_tip, const Fit& fit, double way) {
    if (!has_tip) return fit.position;
    const Tip tip = find_tip(mask, fit.position, way * fit.tangent, calibre / 2, limit);
    if (tip.distance <= 0) return fit.position;
    length += tip.distance;
    return tip.position;
  };
  const Point start = extend(has_first_tip, line.front(), -1),
              end = extend(has_last_tip, line.back(), 1);
  const double chord = is_ring ? 0 : size_of(end - start);
  const bool is_loop =
      chord <= kLoopChord * length || (branch.from == branch.to && branch.from != kFreeEnd);
  return {start.imag(),
          start.real(),
          end.imag(),
          end.real(),
          length,
          chord,
          calibre,
          is_loop ? NAN : std::max(1.0, length / chord),
          last < 2 * kCurvatureSigmas * sigma ? NAN : curvatures / line.size()};
}

}  // namespace rf
