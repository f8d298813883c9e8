#include "filters/surround.hpp"

#include "base/parallel.hpp"
#include "masks/morphology.hpp"

namespace rf {
namespace {

// Some rows of a picture, inside a margin of one pixel that stops the growth.
class Band {
 public:
  Band(View<const std::uint8_t> grey, int top, int bottom)
      : top_(top),
        height_(bottom - top),
        width_(grey.width),
        values_(height_ + 2, width_ + 2),
        states_(height_ + 2, width_ + 2) {
    std::fill_n(states_.row(0), states_.width, kClosed);
    std::fill_n(states_.row(height_ + 1), states_.width, kClosed);
    for (int y = 1; y <= height_; ++y) {
      states_(y, 0) = states_(y, width_ + 1) = kClosed;
      std::copy_n(grey.row(top + y - 1), width_, &values_(y, 1));
    }
  }

  const std::uint8_t* row(int y) const { return &values_(y - top_ + 1, 1); }

  void grow(std::span<const Run> seeds, int layers) {
    Runs known;
    for (const Run& run : seeds) {
      known.push_back({run.y - top_, run.begin, run.end});
      std::fill_n(&states_(run.y - top_ + 1, run.begin + 1), run.end - run.begin, kKnown);
    }
    std::vector<int> layer;
    const Runs edge = dilate(complement(known, height_, width_), 2, height_, width_);
    for (const Run& run : intersect(known, edge)) {
      for (int x = run.begin; x < run.end; ++x)
        layer.push_back((run.y + 1) * states_.width + x + 1);
    }
    for (int grown = 0; grown < layers && !layer.empty(); ++grown) {
      layer = open_neighbours(layer);
      fill(layer);
    }
  }

 private:
  enum State : std::uint8_t { kOpen = 0, kKnown = 1, kClosed = 2 };  // bits

  // Closes them. Which are open cannot be predicted, so there is no branch.
  std::vector<int> open_neighbours(const std::vector<int>& pixels) {
    std::uint8_t* states = states_.data;
    const int pitch = states_.width;
    std::vector<int> found(pixels.size() + 9);
    std::size_t count = 0;
    for (const int pixel : pixels) {
      if (count + 9 > found.size()) found.resize(2 * found.size());
      int* queue = found.data();
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const int neighbour = pixel + dy * pitch + dx;
          queue[count] = neighbour;
          count += states[neighbour] == kOpen;
          states[neighbour] |= kClosed;
        }
      }
    }
    found.resize(count);
    return found;
  }

  void fill(const std::vector<int>& pixels) {
    std::uint8_t* values = values_.data;
    std::uint8_t* states = states_.data;
    const int pitch = states_.width;
    for (const int pixel : pixels) {
      unsigned sum = 0, count = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const int neighbour = pixel + dy * pitch + dx;
          const unsigned is_known = states[neighbour] & kKnown;
          sum += is_known * values[neighbour];
          count += is_known;
        }
      }
      values[pixel] = (sum + count / 2) / count;
    }
    for (const int pixel : pixels) states[pixel] = kKnown;
  }

  int top_, height_, width_;
  Plane<std::uint8_t> values_, states_;
};

}  // namespace

void fill_surround(View<const std::uint8_t> grey, Mask mask, int trim, int reach, int threads,
                   View<std::uint8_t> out) {
  constexpr int kBandRows = 400;  // a band's layers then stay in the cache
  const int height = grey.height, width = grey.width, layers = trim + reach;
  const Runs inside = runs_of(mask, threads);
  Runs known = erode(inside, trim, height, width);
  if (known.empty()) known = inside;

  // No value travels further than `layers`, so a band with that margin can grow alone.
  const int most_bands = std::max(1, height / (4 * layers + 16));
  const int bands = std::min(most_bands, round_up(divide_up(height, kBandRows), threads));
  parallel_for(bands, threads, [&](int index, int) {
    const int first = std::int64_t{height} * index / bands;
    const int last = std::int64_t{height} * (index + 1) / bands;
    const int top = std::max(0, first - layers), bottom = std::min(height, last + layers);
    Band band(grey, top, bottom);
    band.grow(rows_between(known, top, bottom), layers);
    for (int y = first; y < last; ++y) std::copy_n(band.row(y), width, out.row(y));
  });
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
