#include "filters/grey_opening.hpp"

#include <cmath>

#include "base/aligned.hpp"
#include "base/parallel.hpp"
#include "pixels/mirror.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

// From the disc's middle row outwards, as in Horner's rule: a row that joins earlier is widened
// more, so the cost grows with the radius and not with the area.
template <class T>
void spread_by_disc(View<const T> in, int radius, bool largest, int threads, View<T> out) {
  const auto half_width = [&](int dy) {
    return dy > radius ? 0 : int(std::sqrt(radius * radius - dy * dy));
  };
  const int width = in.width;
  const simd::Table& target = simd_target();
  parallel_rows(in.height, width, threads, [&](int first, int last) {
    // Aligned rows, each with a margin for the pixel before it and the one after.
    constexpr int kMargin = 64 / sizeof(T);
    const int stride = round_up(width + 1, kMargin) + kMargin;
    const auto storage = allocate_aligned<T>(2 * stride);
    for (int y = first; y < last; ++y) {
      T *now = storage.get() + kMargin, *next = now + stride;
      std::copy_n(in.row(y), width, now);
      const auto join = [&](const T* a, const T* b) {
        const void* rows[] = {now, a, b};
        target.extreme_of_three(kSampleOf<T>, largest, rows, width, next);
        std::swap(now, next);
      };
      for (int dy = 0; dy <= radius; ++dy) {
        if (dy > 0) join(in.row(std::max(0, y - dy)), in.row(std::min(in.height - 1, y + dy)));
        for (int step = half_width(dy + 1); step < half_width(dy); ++step) {
          now[-1] = now[0];
          now[width] = now[width - 1];
          join(now - 1, now + 1);
        }
      }
      std::copy_n(now, width, out.row(y));
    }
  });
}

}  // namespace

template <class T>
void open_by_disc(View<const T> in, int radius, int threads, View<T> out) {
  Plane<T> eroded(in.height, in.width);
  spread_by_disc<T>(in, radius, false, threads, eroded);
  spread_by_disc<T>(eroded, radius, true, threads, out);
}

template void open_by_disc(View<const std::uint8_t>, int, int, View<std::uint8_t>);
template void open_by_disc(View<const std::uint16_t>, int, int, View<std::uint16_t>);
template void open_by_disc(View<const float>, int, int, View<float>);

}  // namespace rf
