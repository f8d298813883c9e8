#include "vessels/distances.hpp"

namespace rf {
namespace {

// Bilinear, and 0 beyond the frame.
double coverage(Mask mask, Point at) {
  const int x = std::floor(at.real());
  const int y = std::floor(at.imag());
  const double across = at.real() - x;
  const double down = at.imag() - y;
  const auto along_row = [&](int row) {
    return contains(mask, {row, x}) * (1 - across) + contains(mask, {row, x + 1}) * across;
  };
  return along_row(y) * (1 - down) + along_row(y + 1) * down;
}

}  // namespace

double clearance(Mask mask, Pixel pixel) {
  const int to_frame =
      1 + std::min({pixel.y, pixel.x, mask.height - 1 - pixel.y, mask.width - 1 - pixel.x});
  const std::int64_t limit = std::min(to_frame, kMaxClearance);
  std::int64_t min_square = limit * limit;
  for (std::int64_t ring = 1; ring * ring < min_square; ++ring) {
    for (std::int64_t along = -ring; along <= ring; ++along) {
      if (!mask(pixel.y - ring, pixel.x + along) || !mask(pixel.y + ring, pixel.x + along) ||
          !mask(pixel.y + along, pixel.x - ring) || !mask(pixel.y + along, pixel.x + ring)) {
        min_square = std::min(min_square, ring * ring + along * along);
      }
    }
  }
  return std::sqrt(min_square);
}

double ray_length(Mask mask, Point from, Point direction, double limit) {
  constexpr double kStep = 0.5;
  constexpr double kRounding = 1e-9;
  double total = 0;
  double before = 1;
  for (double distance = kStep / 2; distance < limit; distance += kStep) {
    const double now = coverage(mask, from + distance * direction);
    const bool enters_another =
        before < 0.5 - kRounding && now > before + kRounding && distance > 1;
    if (now < kRounding || enters_another) break;
    total += now * kStep;
    before = now;
  }
  return total;
}

}  // namespace rf
