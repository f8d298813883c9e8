#include "fov/regions.hpp"

#include <cmath>

#include "base/quantile.hpp"
#include "masks/components.hpp"
#include "masks/morphology.hpp"

namespace rf {
namespace {

float sampled_median(View<const float> plane, const Runs& region) {
  constexpr int kMaxSamples = 300;
  const int stride = area(region) / kMaxSamples + 1;
  std::vector<float> values;
  int skipped = 0;  // the stride carries over from one run to the next
  for (const Run& run : region) {
    // The frame's outermost cells have no slope.
    const int y = std::clamp(run.y, 1, plane.height - 2);
    int x = run.begin + skipped;
    for (; x < run.end; x += stride) values.push_back(plane(y, std::clamp(x, 1, plane.width - 2)));
    skipped = x - run.end;
  }
  return median(std::move(values));
}

Runs without(const Runs& region, const Runs& removed, const Thumbnail& thumbnail) {
  return intersect(region, complement(removed, thumbnail.height, thumbnail.width));
}

float bright_level(const Thumbnail& thumbnail) {
  constexpr int kStride = 7;
  constexpr double kBrightQuantile = 0.9;
  std::vector<float> sampled;
  for (int i = 0; i < thumbnail.height * thumbnail.width; i += kStride) {
    sampled.push_back(thumbnail.brightness(i / thumbnail.width, i % thumbnail.width));
  }
  return quantile(std::move(sampled), kBrightQuantile);
}

float darkest_corner(const Thumbnail& thumbnail) {
  const int bottom = thumbnail.height - 1;
  const int right = thumbnail.width - 1;
  return std::min({thumbnail.brightness(0, 0), thumbnail.brightness(0, right),
                   thumbnail.brightness(bottom, 0), thumbnail.brightness(bottom, right)});
}

}  // namespace

Appearance::Appearance(const Thumbnail& thumbnail, const Runs& region)
    : colour{sampled_median(thumbnail.channels[0], region),
             sampled_median(thumbnail.channels[1], region),
             sampled_median(thumbnail.channels[2], region)},
      slope(sampled_median(thumbnail.slope, region)) {}

bool Appearance::is_reddish() const {
  constexpr float kMinRedOverBlue = 1.2f;
  const auto [red, green, blue] = colour;
  return red > kMinRedOverBlue * blue && red > green;
}

Runs find_notches(const Thumbnail& thumbnail, const Runs& field, const Appearance& surround,
                  float step) {
  constexpr float kMaxDifference = 0.1f;  // from the surround's colour, times the step
  constexpr float kMinEdgeSlope = 0.1f;   // times the step
  constexpr int kMinRimCells = 3;
  constexpr int kMinCells = 6;
  constexpr double kMaxFieldShare = 0.05;
  constexpr int kMargin = 2;  // cells
  const int height = thumbnail.height;
  const int width = thumbnail.width;
  const auto is_surround = [&](int y, int x) {
    for (int channel = 0; channel < 3; ++channel) {
      const float difference = thumbnail.channels[channel](y, x) - surround.colour[channel];
      if (std::abs(difference) > kMaxDifference * step) return false;
    }
    return true;
  };
  const Runs interior = erode(field, 1, height, width);
  const Runs rim = without(interior, erode(interior, 1, height, width), thumbnail);
  if (area(cells_where(thumbnail, rim, is_surround)) < kMinRimCells) return {};

  Plane<std::uint8_t> notches(height, width);
  const Runs like_surround = cells_where(thumbnail, interior, is_surround);
  for (const Runs& part : components(like_surround, Connectivity::kFour)) {
    if (area(part) < kMinCells || area(part) > kMaxFieldShare * area(interior)) continue;
    if (intersect(part, rim).empty()) continue;
    const Runs grown = dilate(part, kMargin, height, width);
    const Runs edge = without(intersect(grown, interior), part, thumbnail);
    if (Appearance(thumbnail, edge).slope > kMinEdgeSlope * step) paint(grown, 1, notches);
  }
  return runs_of(notches);
}

Runs find_lit_region(const Thumbnail& thumbnail) {
  // Times the bright level:
  constexpr float kMaxCorner = 0.35f;
  constexpr float kBlack = 0.1f;
  // Times the contrast between that and the corner:
  constexpr float kMinLit = 0.15f;
  constexpr float kMinEdgeSlope = 0.08f;
  constexpr float kMaxFlatSlope = 0.02f;
  const int height = thumbnail.height;
  const int width = thumbnail.width;
  const float bright = bright_level(thumbnail);
  const float dark = darkest_corner(thumbnail);
  if (dark >= kMaxCorner * bright) return {};
  const float contrast = bright - dark;
  const auto is_lit = [&](int y, int x) {
    return thumbnail.brightness(y, x) > dark + kMinLit * contrast;
  };
  const Runs frame = complement({}, height, width);
  const Runs lit = largest_solid(cells_where(thumbnail, frame, is_lit), height, width);
  const Runs interior = erode(lit, 1, height, width);
  const Appearance edge(thumbnail, without(lit, interior, thumbnail));
  const Appearance outside(thumbnail, complement(lit, height, width));
  const bool is_sharp = edge.slope > kMinEdgeSlope * contrast;
  // A vessel across a corner is dark and sharp too, but it is neither black nor flat.
  const bool is_empty = dark < kBlack * bright || outside.slope < kMaxFlatSlope * contrast;
  return is_sharp && is_empty ? interior : Runs{};
}

}  // namespace rf
