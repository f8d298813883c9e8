#include "vessels/profile.hpp"

#include <numeric>

#include "pixels/levels.hpp"

namespace rf {
namespace {

constexpr int kGreen = 1;
constexpr int kMaxSideSamples = (kMaxProfileSamples - 1) / 2;

// How many steps a ray can take and stay a blur clear of other vessels and the field's edge.
int free_steps(Mask vessels, Mask field, const Site& site, Point step, int wanted) {
  const double step_length = length_of(step);
  const int keep_off = std::ceil(site.blur / step_length);
  const auto pixel_at = [&](int steps) {
    return nearest_pixel(site.position + double(steps) * step);
  };
  // A field is convex, but for its notches.
  const bool leaves_field = !contains(field, pixel_at(wanted + keep_off));
  bool has_left = false;
  // Nearer the middle, a gap in the mask would be a pinhole.
  const int first = site.width / 2 / step_length + 1;
  for (int steps = first; steps <= wanted + keep_off; ++steps) {
    const Pixel pixel = pixel_at(steps);
    const bool is_vessel = contains(vessels, pixel);
    const bool is_outside = leaves_field && !contains(field, pixel);
    if (is_outside || (is_vessel && has_left)) return steps - 1 - keep_off;
    has_left |= !is_vessel;
  }
  return has_left ? wanted : 0;
}

// Adds the nearest pixel to each sample along one line, with its own offset from the centre line.
// Interpolating would bend a thin vessel's profile by more than tells its width from its blur.
template <class Level>
void add_line(const Photograph& photo, Level level, const Site& site, Point start, Point step,
              Profile& profile) {
  const auto place = [&](double first, double stride, int size, int* pixels) {
    for (int index = 0; index < profile.count; ++index) {
      pixels[index] = std::min(std::max(first + index * stride + 0.5, 0.0), size - 1.0);
    }
  };
  int rows[kMaxProfileSamples], columns[kMaxProfileSamples];
  place(start.imag(), step.imag(), photo.height, rows);
  place(start.real(), step.real(), photo.width, columns);
  for (int index = 0; index < profile.count; ++index) {
    profile.offsets[index] +=
        cross(site.tangent, point_at({rows[index], columns[index]}) - site.position);
    profile.levels[index] += level(rows[index], columns[index], kGreen);
  }
}

}  // namespace

void prefetch_profile(const Photograph& photo, Mask vessels, const Site& site, double length) {
  constexpr double kMaxReach = 64;
  const double reach = std::min(kMaxReach, site.width / 2 + length);
  const int top = std::max(0.0, site.position.imag() - reach);
  const int bottom = std::min<double>(photo.height, site.position.imag() + reach);
  const int left = std::clamp(site.position.real() - reach * 0.7, 0.0, photo.width - 1.0);
  const int right = std::clamp(site.position.real() + reach * 0.7, 0.0, photo.width - 1.0);
  for (int y = top; y < bottom; ++y) {
    __builtin_prefetch(&vessels(y, (left + right) / 2), 0, 2);
    __builtin_prefetch(photo.at(y, left, kGreen), 0, 2);
    __builtin_prefetch(photo.at(y, right, kGreen), 0, 2);
  }
}

std::optional<Profile> sample_profile(const Photograph& photo, Mask vessels, Mask field,
                                      const Site& site, double length) {
  // The background beside the vessel is as broad as it is long, unless its edge needs more.
  constexpr double kEdgeWidths = 0.2;
  constexpr double kEdgeBlurs = 2.5;
  constexpr double kMinFlankBlurs = 1.5;
  constexpr double kStepBlurs = 0.7;
  constexpr int kLines = 5;
  const double edge = kEdgeWidths * site.width + kEdgeBlurs * site.blur;
  const double reach = site.width / 2 + std::max(edge, length);
  const int wanted = std::min<double>(kMaxSideSamples, std::ceil(reach / (kStepBlurs * site.blur)));
  const double step = reach / wanted;
  const Point across = step * normal_to(site.tangent);
  const int before = free_steps(vessels, field, site, -across, wanted);
  const int after = free_steps(vessels, field, site, across, wanted);
  if (std::min(before, after) * step < site.width / 2 + kMinFlankBlurs * site.blur)
    return std::nullopt;

  Profile profile{before + after + 1, {}, {}};
  with_levels(photo, [&](auto level) {
    for (int line = 0; line < kLines; ++line) {
      const double along = length * ((line + 0.5) / kLines - 0.5);
      const Point start = site.position + along * site.tangent - double(before) * across;
      add_line(photo, level, site, start, across, profile);
    }
  });
  const float mean =
      std::accumulate(profile.levels, profile.levels + profile.count, 0.0f) / profile.count;
  if (mean == 0) return std::nullopt;
  for (int index = 0; index < profile.count; ++index) {
    profile.levels[index] /= mean;
    profile.offsets[index] /= kLines;
  }
  return profile;
}

}  // namespace rf
