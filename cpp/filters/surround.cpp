#include "filters/surround.hpp"

#include "masks/morphology.hpp"

namespace rf {

void fill_surround(View<std::uint8_t> grey, Mask mask, int trim, int reach) {
  const int height = grey.height, width = grey.width;
  const Runs inside = runs_of(mask);
  if (area(inside) == std::int64_t(grey.size())) return;
  Runs known = erode(inside, trim, height, width);
  if (known.empty()) known = inside;

  // Bit 0 is set where a pixel has its value. A one-pixel margin stops the growth at the frame.
  enum State : std::uint8_t { kOpen = 0, kKnown = 1, kClosed = 2 };
  Plane<std::uint8_t> states(height + 2, width + 2);
  std::fill_n(states.row(0), width + 2, kClosed);
  std::fill_n(states.row(height + 1), width + 2, kClosed);
  for (int y = 1; y <= height; ++y) states(y, 0) = states(y, width + 1) = kClosed;
  for (const Run& run : known) {
    std::fill_n(&states(run.y + 1, run.begin + 1), run.end - run.begin, kKnown);
  }

  std::vector<Pixel> layer, next;
  const auto queue_around = [&](Pixel pixel) {
    for (int dy = -1; dy <= 1; ++dy) {
      std::uint8_t* state = &states(pixel.y + 1 + dy, pixel.x + 1);
      if (state[-1] && state[0] && state[1]) continue;
      for (int dx = -1; dx <= 1; ++dx) {
        if (state[dx] != kOpen) continue;
        state[dx] = kClosed;
        next.push_back({pixel.y + dy, pixel.x + dx});
      }
    }
  };
  const Runs edge = dilate(complement(known, height, width), 2, height, width);
  for (const Run& run : intersect(known, edge)) {
    for (int x = run.begin; x < run.end; ++x) queue_around({run.y, x});
  }

  for (int grown = 0; grown < trim + reach && !next.empty(); ++grown) {
    layer.swap(next);
    next.clear();
    for (const Pixel pixel : layer) {
      const int left = std::max(0, pixel.x - 1), right = std::min(width - 1, pixel.x + 1);
      unsigned sum = 0, count = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        const std::uint8_t* state = &states(pixel.y + 1 + dy, pixel.x + 1);
        const std::uint8_t* row = grey.row(std::clamp(pixel.y + dy, 0, height - 1));
        const unsigned a = state[-1] & kKnown, b = state[0] & kKnown, c = state[1] & kKnown;
        sum += a * row[left] + b * row[pixel.x] + c * row[right];
        count += a + b + c;
      }
      grey(pixel.y, pixel.x) = (sum + count / 2) / count;
    }
    for (const Pixel pixel : layer) {
      queue_around(pixel);
      states(pixel.y + 1, pixel.x + 1) = kKnown;
    }
  }
}

void reflect_border(View<const std::uint8_t> grey, Mask mask, int depth, View<std::uint8_t> out) {
  const int height = grey.height, width = grey.width;
  std::copy_n(grey.data, grey.size(), out.data);
  const Runs inside = runs_of(mask);
  for (const Run& band :
       intersect(dilate(inside, depth, height, width), complement(inside, height, width))) {
    Runs near;
    for (int y = band.y - depth; y <= band.y + depth; ++y) {
      const auto row = rows_between(inside, y, y + 1);
      near.insert(near.end(), std::ranges::upper_bound(row, band.begin - depth, {}, &Run::end),
                  std::ranges::lower_bound(row, band.end + depth, {}, &Run::begin));
    }
    for (int x = band.begin; x < band.end; ++x) {
      int edge_y = 0, edge_x = 0;
      std::int64_t min_square = INT64_MAX;
      for (const Run& run : near) {
        const std::int64_t dy = run.y - band.y, dx = std::clamp(x, run.begin, run.end - 1) - x;
        if (dy * dy + dx * dx >= min_square) continue;
        min_square = dy * dy + dx * dx;
        edge_y = run.y;
        edge_x = x + dx;
      }
      const int from_y = 2 * edge_y - band.y, from_x = 2 * edge_x - x;
      const bool is_inside =
          from_y >= 0 && from_y < height && from_x >= 0 && from_x < width && mask(from_y, from_x);
      out(band.y, x) = is_inside ? grey(from_y, from_x) : grey(edge_y, edge_x);
    }
  }
}

}  // namespace rf
