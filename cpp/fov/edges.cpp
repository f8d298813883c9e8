#include "fov/edges.hpp"

#include <cmath>
#include <optional>

#include "base/parallel.hpp"
#include "base/quantile.hpp"

namespace rf {
namespace {

struct Vector {
  float x, y;
};

float nearest_cell(View<const float> plane, float y, float x) {
  return plane(std::clamp(int(y), 0, plane.height - 1), std::clamp(int(x), 0, plane.width - 1));
}

// The difference across two cells.
Vector gradient(View<const float> plane, int y, int x) {
  return {plane(y, x + 1) - plane(y, x - 1), plane(y + 1, x) - plane(y - 1, x)};
}

float laplacian(View<const float> plane, int y, int x) {
  const auto value = [&](int down, int right) { return nearest_cell(plane, y + down, x + right); };
  return value(0, -1) + value(0, 1) + value(-1, 0) + value(1, 0) - 4 * value(0, 0);
}

View<const float> steepest_channel(const Thumbnail& thumbnail, int y, int x) {
  return *std::ranges::max_element(thumbnail.channels, {}, [&](View<const float> channel) {
    const Vector change = gradient(channel, y, x);
    return change.x * change.x + change.y * change.y;
  });
}

// The levels two and four cells downhill and uphill of an edge.
struct Profile {
  float far_low, low, high, far_high;

  float step() const { return high - low; }

  // A vessel or a letter comes back to its old level, and a shadow goes on changing.
  bool is_lasting(float slope) const {
    constexpr float kMinStep = 1.6f;     // times the slope
    constexpr float kMinFarStep = 0.7f;  // times the step
    constexpr float kMaxFarStep = 1.7f;
    const float far_step = far_high - far_low;
    return step() >= kMinStep * slope && far_step >= kMinFarStep * step() &&
           far_step <= kMaxFarStep * step();
  }

  // A surround that was painted over is perfectly flat, behind a dark line of the old one.
  bool is_painted(float slope) const {
    constexpr float kMaxChange = 0.002f;  // times the slope
    return std::abs(far_high - high) < kMaxChange * slope && step() > 0;
  }

  bool has_flat_dark_side() const {
    constexpr float kMaxChange = 0.5f;  // times the step
    return std::abs(far_low - low) < kMaxChange * step();
  }

  bool has_flat_bright_side() const {
    constexpr float kMaxChange = 0.1f;  // times the step
    return std::abs(far_high - high) < kMaxChange * step();
  }
};

Profile profile_across(View<const float> plane, int y, int x, Vector uphill) {
  const auto level = [&](float distance) {
    return nearest_cell(plane, y + 0.5f + distance * uphill.y, x + 0.5f + distance * uphill.x);
  };
  return {level(-4), level(-2), level(2), level(4)};
}

// Where the Laplacian changes sign between this cell and the next one across the edge.
std::optional<Vector> zero_crossing(View<const float> plane, int y, int x) {
  const Vector change = gradient(plane, y, x);
  const bool is_along_row = std::abs(change.x) > std::abs(change.y);
  const bool rises = (is_along_row ? change.x : change.y) > 0;
  // The Laplacian is positive on the dark side, so the crossing lies uphill of such a cell.
  const float here = laplacian(plane, y, x);
  const int direction = rises == (here > 0) ? 1 : -1;
  const float next =
      is_along_row ? laplacian(plane, y, x + direction) : laplacian(plane, y + direction, x);
  if (here * next > 0 || here == next) return std::nullopt;
  const float shift = direction * here / (here - next);
  if (is_along_row) return Vector{x + 0.5f + shift, y + 0.5f};
  return Vector{x + 0.5f, y + 0.5f + shift};
}

void add_steps_at(const Thumbnail& thumbnail, int y, int x, std::vector<EdgePoint>& points) {
  constexpr float kMaxAxisSine = 0.06f;
  const View<const float> plane = steepest_channel(thumbnail, y, x);
  const Vector change = gradient(plane, y, x);
  const float slope = thumbnail.slope(y, x);
  const Vector uphill{change.x / (2 * slope), change.y / (2 * slope)};
  const Profile profile = profile_across(plane, y, x, uphill);
  // A straight cut often has a second edge close behind it, of a panel or a page.
  const bool is_axis_aligned = std::min(std::abs(uphill.x), std::abs(uphill.y)) < kMaxAxisSine;
  if (!is_axis_aligned && !profile.is_painted(slope) && !profile.is_lasting(slope)) return;

  const std::optional<Vector> edge = zero_crossing(plane, y, x);
  if (!edge) return;
  const float step = std::max(profile.step(), 2 * slope);
  if (is_axis_aligned || profile.has_flat_dark_side()) {
    points.push_back({edge->x, edge->y, -uphill.x, -uphill.y, step});
  }
  if (is_axis_aligned || profile.has_flat_bright_side()) {
    points.push_back({edge->x, edge->y, uphill.x, uphill.y, step});
  }
}

// It follows the picture's own texture, so that exposure does not matter.
float slope_threshold(const Plane<float>& slope) {
  constexpr int kStride = 23;
  constexpr double kTextureQuantile = 0.7;
  constexpr float kTimesTexture = 1.5f;
  constexpr float kMinSlope = 0.2f;  // levels a cell
  std::vector<float> sampled;
  for (std::size_t i = 0; i < slope.size(); i += kStride) sampled.push_back(slope.data[i]);
  return std::max(kMinSlope, kTimesTexture * quantile(std::move(sampled), kTextureQuantile));
}

// Non-maximum suppression, along the axis on which the slope falls away faster.
bool is_local_maximum(const Plane<float>& slope, int y, int x) {
  const float here = slope(y, x);
  const float left = slope(y, x - 1);
  const float right = slope(y, x + 1);
  const float above = slope(y - 1, x);
  const float below = slope(y + 1, x);
  if (left + right < above + below) return here > left && here >= right;
  return here > above && here >= below;
}

}  // namespace

std::vector<EdgePoint> find_steps(const Thumbnail& thumbnail, int threads) {
  constexpr int kBandRows = 16;
  const Plane<float>& slope = thumbnail.slope;
  const float threshold = slope_threshold(slope);
  std::vector<std::vector<EdgePoint>> bands(divide_up(slope.height, kBandRows));
  parallel_stretches(bands.size(), threads, [&](int band, int) {
    std::vector<EdgePoint> points;
    const int last = std::min(slope.height - 1, (band + 1) * kBandRows);
    for (int y = std::max(1, band * kBandRows); y < last; ++y) {
      for (int x = 1; x + 1 < slope.width; ++x) {
        if (slope(y, x) > threshold && is_local_maximum(slope, y, x)) {
          add_steps_at(thumbnail, y, x, points);
        }
      }
    }
    bands[band] = std::move(points);
  });
  return joined(std::move(bands));
}

float median_step(const std::vector<EdgePoint>& points) {
  std::vector<float> steps;
  for (const EdgePoint& point : points) steps.push_back(point.step);
  return median(std::move(steps));
}

}  // namespace rf
