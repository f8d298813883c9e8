#include "pixels/mirror.hpp"

#include <cstdlib>

namespace rf {
namespace {

std::vector<int> mirrored_indices(int count, int radius, int overrun) {
  const int period = std::max(1, 2 * count - 2);
  std::vector<int> indices(count + 2 * radius + overrun);
  for (int i = 0; i < int(indices.size()); ++i) {
    const int distance = std::abs(i - radius);
    const int phase = distance < period ? distance : distance % period;
    indices[i] = phase < count ? phase : period - phase;
  }
  return indices;
}

}  // namespace

MirroredImage::MirroredImage(GreyImage image, int height, int width, int radius, int overrun)
    : rows(mirrored_indices(height, radius, overrun)),
      columns(mirrored_indices(width, radius, overrun)),
      source{image.pixels, image.sample, width, radius, rows.data(), columns.data(), 1} {}

}  // namespace rf
