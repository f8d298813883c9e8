#include "fov.hpp"
#include "parallel.hpp"

namespace rf {

Fov detect_fov_by_color(const Photograph& photo, int threads) {
  constexpr std::uint32_t kLeastMean = 40 * 257, kLeastDifferences = 50 * 257;
  Plane<std::uint8_t> inside(photo.height, photo.width);
  with_levels(photo, [&](auto level) {
    parallel_rows(photo.height, photo.width, threads, [&, level](int first, int last) {
      for (int y = first; y < last; ++y) {
        std::uint8_t* row = inside.row(y);
        for (int x = 0, width = photo.width; x < width; ++x) {
          const std::uint32_t red = level(y, x, 0), green = level(y, x, 1), blue = level(y, x, 2);
          // The three pairwise differences sum to twice the range.
          const std::uint32_t range = std::max({red, green, blue}) - std::min({red, green, blue});
          row[x] = red + green + blue > 3 * kLeastMean || 2 * range > kLeastDifferences;
        }
      }
    });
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
