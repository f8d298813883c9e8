#include "vessels/tips.hpp"

#include <optional>

#include "vessels/distances.hpp"

namespace rf {
namespace {

struct CrossSection {
  Point middle;
  double radius;
};

CrossSection cross_section(Mask mask, Point at, Point direction, double radius) {
  const Point normal = normal_to(direction);
  const double limit = 2 * radius + 1;
  const double left = ray_length(mask, at, normal, limit);
  const double right = ray_length(mask, at, -normal, limit);
  return {at + normal * ((left - right) / 2), (left + right) / 2};
}

constexpr double kInnerShare = 0.85;
// Pixels line up with level vessels, and rounding errors must not tell them apart.
constexpr double kSlack = 1e-7;

enum class TipShape { kSquare, kRound };

struct TipFit {
  double distance;  // to the end of the centre line
  int misfits;      // pixels that the shape gets wrong
};

// Slides a tip of this shape along the vessel until it covers as many pixels as the mask does.
std::optional<TipFit> fit_tip(Mask mask, TipShape shape, CrossSection from, Point outward,
                              double reach) {
  // Pixels beside the walls are left out, since the heading is never exact.
  const double max_aside = kInnerShare * from.radius;
  struct Entry {
    double distance;  // at which the sliding tip takes the pixel in
    bool is_vessel;
    auto operator<=>(const Entry&) const = default;
  };
  std::vector<Entry> entries;
  int vessel_pixels = 0;
  const Pixel centre = nearest_pixel(from.middle + outward * (reach / 2));
  const int window = std::ceil(std::hypot(reach / 2, from.radius));
  for (int y = centre.y - window; y <= centre.y + window; ++y) {
    for (int x = centre.x - window; x <= centre.x + window; ++x) {
      const Point offset = point_at({y, x}) - from.middle;
      const double along = dot(offset, outward);
      const double aside = cross(offset, outward);
      if (along < -kSlack || along > reach + kSlack || std::abs(aside) > max_aside + kSlack)
        continue;
      const double cap =
          shape == TipShape::kRound ? std::sqrt(from.radius * from.radius - aside * aside) : 0;
      entries.push_back({std::rint((along - cap) / kSlack) * kSlack, contains(mask, {y, x})});
      vessel_pixels += entries.back().is_vessel;
    }
  }
  if (vessel_pixels == 0 || vessel_pixels == std::ssize(entries)) return std::nullopt;
  const auto first_outside = entries.begin() + vessel_pixels;
  std::nth_element(entries.begin(), first_outside, entries.end());
  const Entry last_inside = *std::max_element(entries.begin(), first_outside);
  const int misfits =
      std::count_if(first_outside, entries.end(), [](Entry entry) { return entry.is_vessel; });
  return TipFit{(last_inside.distance + first_outside->distance) / 2, misfits};
}

// Where the pixels favour neither shape, the answer lies between the two.
double distance_to_tip(Mask mask, CrossSection from, Point outward, double reach) {
  const auto square = fit_tip(mask, TipShape::kSquare, from, outward, reach);
  const auto round = fit_tip(mask, TipShape::kRound, from, outward, reach);
  if (!square || !round) return 0;
  if (square->misfits == round->misfits) return (square->distance + round->distance) / 2;
  return square->misfits < round->misfits ? square->distance : round->distance;
}

}  // namespace

std::vector<Point> follow_to_tip(Mask mask, Point from, Point outward, double radius) {
  constexpr int kMaxStrides = 8;
  constexpr double kMinStride = 0.5;
  constexpr double kPastTip = 2;       // pixels
  const double baseline = radius + 3;  // over which the heading is renewed
  const double limit = 4 * radius + 4;
  std::vector<Point> way;
  CrossSection here = cross_section(mask, from, outward, radius);
  double radii = here.radius;
  double ahead = ray_length(mask, here.middle, outward, limit);
  while (way.size() < kMaxStrides) {
    // Up to a radius from its end, a vessel has its full width whatever the tip's shape.
    const double stride = std::min(radius, ahead - here.radius - 1);
    if (stride < kMinStride + kSlack) break;
    here = cross_section(mask, here.middle + stride * outward, outward, radius);
    const CrossSection behind =
        cross_section(mask, here.middle - baseline * outward, outward, radius);
    outward = unit(here.middle - behind.middle);
    way.push_back(here.middle);
    radii += here.radius;
    ahead = ray_length(mask, here.middle, outward, limit);
  }
  here.radius = radii / (way.size() + 1);
  const double rest = distance_to_tip(mask, here, outward, ahead + kPastTip);
  if (rest > kSlack) way.push_back(here.middle + rest * outward);
  return way;
}

}  // namespace rf
