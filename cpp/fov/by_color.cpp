#include "base/parallel.hpp"
#include "fov/fov.hpp"
#include "masks/components.hpp"
#include "pixels/levels.hpp"
#include "simd/dispatch.hpp"

namespace rf {

Fov detect_fov_by_color(const Photograph& photo, int threads) {
  Plane<std::uint8_t> inside(photo.height, photo.width);
  const simd::Table& target = simd_target();
  parallel_rows(photo.height, photo.width, threads, [&](int first, int last) {
    std::vector<std::uint16_t> rgb(3 * photo.width);
    for (int y = first; y < last; ++y) {
      read_rgb_levels(photo, y, 0, photo.width, rgb.data());
      target.lit_row(rgb.data(), photo.width, inside.row(y));
    }
  });
  Runs runs = runs_of(inside);
  const double share = double(area(runs)) / inside.size();
  // Specks outside the eye stay in the mask, as in the paper, but do not move its centre.
  Fov fov = fov_from_runs(largest_solid(runs, photo.height, photo.width),
                          share == 1    ? FovStatus::kNoBorder
                          : share < 0.2 ? FovStatus::kDoubtful
                                        : FovStatus::kOk);
  fov.inside = std::move(runs);
  return fov;
}

}  // namespace rf
