#include "fov/fov.hpp"

#include "fov/aperture.hpp"
#include "masks/morphology.hpp"

namespace rf {
namespace {

constexpr int kMinSide = 12;  // cells; the test for a step alone spans nine
constexpr int kMinPixelsForThreads = 128 * 128;
constexpr double kMinSureSupport = 0.45;  // with less of its border seen, an aperture is doubtful

Runs cells_to_pixels(const Runs& cells, int cell, const Photograph& photo) {
  Runs pixels;
  for (const Run& run : cells) {
    const int bottom = std::min(photo.height, (run.y + 1) * cell);
    for (int y = run.y * cell; y < bottom; ++y) {
      pixels.push_back({y, run.begin * cell, std::min(photo.width, run.end * cell)});
    }
  }
  std::ranges::stable_sort(pixels, {}, &Run::y);
  return pixels;
}

Fov whole_frame(const Photograph& photo) {
  return fov_from_runs(complement({}, photo.height, photo.width), FovStatus::kNoBorder);
}

Fov fov_from_aperture(const Aperture& aperture, const Thumbnail& thumbnail,
                      const Photograph& photo) {
  const int cell = thumbnail.cell;
  const Runs notch_cells =
      find_notches(thumbnail, aperture.cells, aperture.surround, aperture.step);
  const Runs notches = cells_to_pixels(notch_cells, cell, photo);
  const Runs outlined = aperture.outline.rasterise(cell, photo.height, photo.width);
  const Oval& oval = aperture.outline.oval;
  return {
      .inside = intersect(outlined, complement(notches, photo.height, photo.width)),
      .status = aperture.support < kMinSureSupport ? FovStatus::kDoubtful : FovStatus::kOk,
      .center_y = oval.y * cell - 0.5,
      .center_x = oval.x * cell - 0.5,
      .radius = cell * std::max(oval.radius_x + oval.straight_x, oval.radius_y + oval.straight_y)};
}

}  // namespace

Fov fov_from_runs(Runs inside, FovStatus status) {
  const Box box = bounds(inside);
  return {.inside = std::move(inside),
          .status = status,
          .center_y = (box.top + box.bottom - 1) / 2.0,
          .center_x = (box.left + box.right - 1) / 2.0,
          .radius = std::max(box.height(), box.width()) / 2.0};
}

Fov detect_fov(const Photograph& photo, int threads) {
  if (photo.height * std::int64_t{photo.width} < kMinPixelsForThreads) threads = 1;
  const Thumbnail thumbnail(photo, threads);
  if (std::min(thumbnail.height, thumbnail.width) < kMinSide) return whole_frame(photo);

  const std::optional<Aperture> aperture = find_aperture(thumbnail, threads);
  if (aperture) return fov_from_aperture(*aperture, thumbnail, photo);

  const Runs lit = find_lit_region(thumbnail);
  if (lit.empty()) return whole_frame(photo);
  return fov_from_runs(cells_to_pixels(lit, thumbnail.cell, photo), FovStatus::kDoubtful);
}

}  // namespace rf
