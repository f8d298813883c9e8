#include "fov/aperture.hpp"

#include "fov/fit.hpp"
#include "masks/morphology.hpp"

namespace rf {
namespace {

// An optic disc or a wide vessel in a crop has an edge too, but a ragged one, with retina behind.
// The less of the border there is to see, the more the outside must look like a surround.
class Evidence {
 public:
  Evidence(const Aperture& aperture, const Thumbnail& thumbnail)
      : aperture_(aperture),
        thumbnail_(thumbnail),
        field_(thumbnail, aperture.cells),
        brightness_(aperture.surround.brightness() / field_.brightness()),
        texture_(aperture.surround.slope / aperture.step) {}

  bool is_convincing() const {
    if (aperture_.support < min_support()) return false;
    return has_dark_surround() || has_blank_surround() || has_complete_border();
  }

 private:
  static constexpr float kMaxSlopeRatio = 0.7f;  // the surround's over the field's

  double min_support() const {
    constexpr double kSmallShare = 0.2;  // of the frame
    constexpr float kFlatTexture = 0.002f;
    constexpr double kMinSupport = 0.3;
    constexpr double kMinSupportLikeDisc = 0.7;
    const bool is_small =
        area(aperture_.cells) < kSmallShare * thumbnail_.height * thumbnail_.width;
    return is_small && texture_ > kFlatTexture ? kMinSupportLikeDisc : kMinSupport;
  }

  bool has_dark_surround() const {
    constexpr float kMaxBrightness = 0.45f;
    constexpr float kMaxTexture = 0.02f;
    return brightness_ < kMaxBrightness && texture_ < kMaxTexture &&
           aperture_.surround.slope <= kMaxSlopeRatio * field_.slope;
  }

  bool has_blank_surround() const {
    constexpr float kMaxTexture = 0.01f;
    return !aperture_.surround.is_reddish() && texture_ < kMaxTexture &&
           aperture_.surround.slope < kMaxSlopeRatio * field_.slope;
  }

  bool has_complete_border() const {
    constexpr double kMinSupport = 0.8;
    constexpr double kMinLength = 1.3;  // times the frame's long side
    constexpr double kMinShare = 0.3;   // of the frame
    constexpr float kMaxBrightness = 0.6f;
    const int height = thumbnail_.height;
    const int width = thumbnail_.width;
    const bool is_long = aperture_.inliers.size() > kMinLength * std::max(height, width);
    const bool is_large = area(aperture_.cells) > kMinShare * height * width;
    const bool is_unlike_retina = brightness_ < kMaxBrightness || !aperture_.surround.is_reddish();
    return aperture_.support > kMinSupport && is_long && is_large && is_unlike_retina;
  }

  const Aperture& aperture_;
  const Thumbnail& thumbnail_;
  Appearance field_;
  float brightness_;  // the surround's over the field's
  float texture_;     // the surround's slope over the border's step
};

std::optional<Aperture> as_aperture(const std::optional<Outline>& outline,
                                    const Thumbnail& thumbnail,
                                    const std::vector<EdgePoint>& points) {
  constexpr int kMinFieldCells = 100;
  constexpr int kMinSurroundCells = 4;
  constexpr int kBorderCells = 2;  // belong to neither
  if (!outline) return std::nullopt;
  const int height = thumbnail.height;
  const int width = thumbnail.width;
  const Runs cells = outline->rasterise(1, height, width);
  const Runs outside = complement(dilate(cells, kBorderCells, height, width), height, width);
  if (area(cells) < kMinFieldCells || area(outside) < kMinSurroundCells) return std::nullopt;

  const std::vector<EdgePoint> inliers = outline->inliers(points);
  const double perimeter = area(cells) - area(erode(cells, 1, height, width));
  const Aperture aperture{.outline = *outline,
                          .cells = cells,
                          .surround = Appearance(thumbnail, outside),
                          .inliers = inliers,
                          .step = median_step(inliers),
                          .support = inliers.size() / perimeter};
  if (!Evidence(aperture, thumbnail).is_convincing()) return std::nullopt;
  return aperture;
}

// A panel around the eye is a rectangle too, so one must explain the same edge, or far more.
bool is_better(const Aperture& rectangle, const Aperture& ellipse) {
  constexpr double kDecisiveGain = 3;
  constexpr double kMinSharedInliers = 0.7;
  const double on_ellipse = ellipse.inliers.size();
  const double gain = rectangle.inliers.size() / on_ellipse;
  const double on_both = rectangle.outline.inliers(ellipse.inliers).size();
  return gain > kDecisiveGain || (gain > 1 && on_both > kMinSharedInliers * on_ellipse);
}

}  // namespace

std::optional<Aperture> find_aperture(const Thumbnail& thumbnail, int threads) {
  constexpr double kDecisiveSupport = 0.85;
  const int height = thumbnail.height;
  const int width = thumbnail.width;
  const std::vector<EdgePoint> points = find_steps(thumbnail, threads);
  auto ellipse = as_aperture(fit_ellipse(points, height, width, threads), thumbnail, points);
  if (ellipse && ellipse->support >= kDecisiveSupport) return ellipse;
  auto rectangle = as_aperture(fit_rectangle(points, height, width), thumbnail, points);
  if (rectangle && (!ellipse || is_better(*rectangle, *ellipse))) return rectangle;
  return ellipse;
}

}  // namespace rf
