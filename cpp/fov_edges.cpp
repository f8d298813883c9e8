#include "fov_edges.hpp"

#include <cmath>

#include "levels.hpp"
#include "parallel.hpp"
#include "resample.hpp"

namespace rf {
namespace {

constexpr int kLongSide = 256;
constexpr int kSamples =
    3;  // along a cell's side, at most: the cost stays flat as photographs grow

// The pixels that stand for each cell, kSamples a cell.
std::vector<int> sample_positions(int cells, int cell, int pixels) {
  std::vector<int> positions;
  for (int i = 0; i < cells; ++i) {
    const int inset = cell / (2 * kSamples);
    for (const int offset : {inset, cell / 2, cell - 1 - inset}) {
      positions.push_back(std::min(pixels - 1, i * cell + offset));
    }
  }
  return positions;
}

float at(View<const float> plane, float y, float x) {
  return plane(std::clamp(int(y), 0, plane.height - 1), std::clamp(int(x), 0, plane.width - 1));
}

void add_steps_at(const Thumbnail& thumbnail, int y, int x, std::vector<EdgePoint>& points) {
  const auto gradient = [&](View<const float> plane) {
    return std::pair(plane(y, x + 1) - plane(y, x - 1), plane(y + 1, x) - plane(y - 1, x));
  };
  const View<const float> plane =
      *std::ranges::max_element(thumbnail.channels, {}, [&](View<const float> channel) {
        const auto [dx, dy] = gradient(channel);
        return dx * dx + dy * dy;
      });
  const auto [dx, dy] = gradient(plane);
  const float slope = thumbnail.slope(y, x), up_x = dx / (2 * slope), up_y = dy / (2 * slope);
  const auto along = [&](float distance) {
    return at(plane, y + 0.5f + distance * up_y, x + 0.5f + distance * up_x);
  };
  const float low = along(-2), high = along(2), far_low = along(-4), far_high = along(4);
  const float step = high - low, lasting = far_high - far_low;
  // A straight cut often has a second edge close behind it, of a panel or a page.
  const bool is_level = std::min(std::abs(up_x), std::abs(up_y)) < 0.06f;
  // So has a surround that was painted over, where a dark line of the old one remains.
  const bool is_painted = std::abs(far_high - high) < 0.002f * slope && step > 0;
  if (!is_level && !is_painted &&
      (step < 1.6f * slope || lasting < 0.7f * step || lasting > 1.7f * step))
    return;

  const auto laplacian = [&](int row, int column) {
    const auto value = [&](int down, int right) { return at(plane, row + down, column + right); };
    return value(0, -1) + value(0, 1) + value(-1, 0) + value(1, 0) - 4 * value(0, 0);
  };
  // The Laplacian is positive on the dark side, so the crossing lies uphill of such a cell.
  const float here = laplacian(y, x);
  const bool is_across = std::abs(dx) > std::abs(dy);
  const int way = ((is_across ? dx : dy) > 0) == (here > 0) ? 1 : -1;
  const float there = is_across ? laplacian(y, x + way) : laplacian(y + way, x);
  if (here * there > 0 || here == there) return;
  const float shift = way * here / (here - there);
  const float edge_x = x + 0.5f + (is_across ? shift : 0),
              edge_y = y + 0.5f + (is_across ? 0 : shift);
  const float height = std::max(step, 2 * slope);
  if (is_level || std::abs(far_low - low) < 0.5f * step) {
    points.push_back({edge_x, edge_y, -up_x, -up_y, height});
  }
  if (is_level || std::abs(far_high - high) < 0.1f * step) {
    points.push_back({edge_x, edge_y, up_x, up_y, height});
  }
}

}  // namespace

Thumbnail::Thumbnail(const Photograph& photo, int threads)
    : cell(divide_up(std::max(photo.height, photo.width), kLongSide)),
      height(divide_up(photo.height, cell)),
      width(divide_up(photo.width, cell)),
      channels{Plane<float>(height, width), Plane<float>(height, width),
               Plane<float>(height, width)},
      slope(height, width) {
  const auto rows = sample_positions(height, cell, photo.height);
  const auto columns = sample_positions(width, cell, photo.width);
  with_levels(photo, [&](auto level) {
    parallel_rows(height, 12 * width, threads, [&, level](int first, int last) {
      for (int y = first; y < last; ++y) {
        const int* down = &rows[kSamples * y];
        for (int x = 0; x < width; ++x) {
          // A cell's middle and four corners.
          const int* across = &columns[kSamples * x];
          for (int channel = 0; channel < 3; ++channel) {
            const int sum = level(down[0], across[0], channel) +
                            level(down[0], across[2], channel) +
                            level(down[1], across[1], channel) +
                            level(down[2], across[0], channel) + level(down[2], across[2], channel);
            channels[channel](y, x) = sum * (1.0f / (5 * 257));
          }
        }
      }
    });
  });
  for (const Plane<float>& channel : channels) smooth(channel);
  for (int y = 1; y + 1 < height; ++y) {
    float* steepest = slope.row(y);
    const int last = width - 1;
    for (const Plane<float>& channel : channels) {
      const float *above = channel.row(y - 1), *row = channel.row(y), *below = channel.row(y + 1);
      for (int x = 1; x < last; ++x) {
        const float dx = row[x + 1] - row[x - 1], dy = below[x] - above[x];
        const float square = dx * dx + dy * dy;
        steepest[x] = square > steepest[x] ? square : steepest[x];
      }
    }
    for (int x = 1; x < last; ++x) steepest[x] = std::sqrt(steepest[x]) / 2;
  }
}

std::vector<EdgePoint> find_steps(const Thumbnail& thumbnail) {
  // The floor follows the picture's own texture, so that exposure does not matter.
  const Plane<float>& slope = thumbnail.slope;
  std::vector<float> sampled;
  for (std::size_t i = 0; i < slope.size(); i += 23) sampled.push_back(slope.data[i]);
  const float floor = std::max(0.2f, 1.5f * quantile(std::move(sampled), 0.7));

  std::vector<EdgePoint> points;
  for (int y = 1; y + 1 < slope.height; ++y) {
    for (int x = 1; x + 1 < slope.width; ++x) {
      const float here = slope(y, x);
      if (here <= floor) continue;
      // A crest across the edge: the direction in which the slope falls away faster.
      const float left = slope(y, x - 1), right = slope(y, x + 1);
      const float above = slope(y - 1, x), below = slope(y + 1, x);
      const bool is_across = left + right < above + below;
      if (here > (is_across ? left : above) && here >= (is_across ? right : below)) {
        add_steps_at(thumbnail, y, x, points);
      }
    }
  }
  return points;
}

float median_step(const std::vector<EdgePoint>& points) {
  std::vector<float> steps;
  for (const EdgePoint& point : points) steps.push_back(point.step);
  return quantile(std::move(steps), 0.5);
}

float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + std::ptrdiff_t(share * (values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

}  // namespace rf
