#include "masks/strokes.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "masks/runs.hpp"

namespace rf {
namespace {

constexpr int kBandRows = 128;
constexpr int kNearShift = 4;  // the upper half of a byte holds the bits of the widened strokes
constexpr int kCoveredBits = (1 << kNearShift) - 1;

int clamped(double position, int low, int high) { return std::clamp<double>(position, low, high); }

void paint_band(Mask mask, const Stroke& stroke, int first, int last, View<std::uint8_t> out) {
  const double reach = 2 * stroke.radius + 2;
  const int top = clamped(std::min(stroke.from_y, stroke.to_y) - reach, first, last);
  const int bottom = clamped(std::max(stroke.from_y, stroke.to_y) + reach + 1, first, last);
  const int left = clamped(std::min(stroke.from_x, stroke.to_x) - reach, 0, mask.width);
  const int right = clamped(std::max(stroke.from_x, stroke.to_x) + reach + 1, 0, mask.width);
  const double down = stroke.to_y - stroke.from_y;
  const double across = stroke.to_x - stroke.from_x;
  const double per_length = 1 / std::max(1e-12, down * down + across * across);
  const int bits = int(stroke.bits) & kCoveredBits;
  for (int y = top; y < bottom; ++y) {
    const std::uint8_t* inside = mask.row(y);
    std::uint8_t* row = out.row(y);
    for (int x = first_set(inside, left, right); x < right; x = first_set(inside, x, right)) {
      for (const int end = first_clear(inside, x, right); x < end; ++x) {
        const double dy = y - stroke.from_y;
        const double dx = x - stroke.from_x;
        const double along = std::clamp((dy * down + dx * across) * per_length, 0.0, 1.0);
        const double off_y = dy - along * down;
        const double off_x = dx - along * across;
        const double square = off_y * off_y + off_x * off_x;
        row[x] |= square <= stroke.radius * stroke.radius ? bits : 0;
        row[x] |= square <= reach * reach ? bits << kNearShift : 0;
      }
    }
  }
}

}  // namespace

void paint_strokes(Mask mask, std::span<const Stroke> strokes, int threads,
                   View<std::uint8_t> out) {
  parallel_for(divide_up(mask.height, kBandRows), threads, [&](int band, int) {
    const int first = band * kBandRows;
    const int last = std::min(mask.height, first + kBandRows);
    const std::span<std::uint8_t> pixels(out.row(first), out.row(last));
    std::ranges::fill(pixels, 0);
    for (const Stroke& stroke : strokes) paint_band(mask, stroke, first, last, out);
    for (std::uint8_t& pixel : pixels) {
      const std::uint8_t covered = pixel & kCoveredBits;
      pixel = covered ? covered : pixel >> kNearShift;
    }
  });
}

}  // namespace rf
