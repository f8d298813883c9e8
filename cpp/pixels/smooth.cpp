#include "pixels/smooth.hpp"

namespace rf {

void smooth(View<float> plane) {
  const int width = plane.width;
  std::vector<float> above(plane.row(0), plane.row(1)), column(width + 2);
  for (int y = 0; y < plane.height; ++y) {
    float* row = plane.row(y);
    const float* below = plane.row(std::min(y + 1, plane.height - 1));
    for (int x = 0; x < width; ++x) column[x + 1] = above[x] + 2 * row[x] + below[x];
    column[0] = column[1];
    column[width + 1] = column[width];
    std::copy_n(row, width, above.begin());
    for (int x = 0; x < width; ++x) row[x] = (column[x] + 2 * column[x + 1] + column[x + 2]) / 16;
  }
}

}  // namespace rf
