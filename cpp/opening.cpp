#include "opening.hpp"

#include <cmath>

#include "parallel.hpp"

namespace rf {
namespace {

// From the disc's middle row outwards, as in Horner's rule: a row that joins earlier is widened
// more, so the cost grows with the radius and not with the area.
template <class T, class Pick>
void spread_by_disc(View<const T> in, int radius, int threads, View<T> out, Pick pick) {
  const auto half_width = [&](int dy) {
    return dy > radius ? 0 : int(std::sqrt(radius * radius - dy * dy));
  };
  const int width = in.width;
  parallel_rows(in.height, width, threads, [&, width](int first, int last) {
    std::vector<T> storage(2 * (width + 2));
    for (int y = first; y < last; ++y) {
      T *now = storage.data() + 1, *next = now + width + 2;
      std::copy_n(in.row(y), width, now);
      const auto join = [&](const T* __restrict a, const T* __restrict b) {
        T* __restrict to = next;
        const T* __restrict own = now;
        for (int x = 0, end = width; x < end; ++x) to[x] = pick(own[x], pick(a[x], b[x]));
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
  spread_by_disc<T>(in, radius, threads, eroded, [](T a, T b) { return a < b ? a : b; });
  spread_by_disc<T>(eroded, radius, threads, out, [](T a, T b) { return a > b ? a : b; });
}

template void open_by_disc(View<const std::uint8_t>, int, int, View<std::uint8_t>);
template void open_by_disc(View<const float>, int, int, View<float>);

}  // namespace rf
