#include "bank/two_level_plan.hpp"

#include <climits>
#include <cmath>
#include <numeric>

namespace rf {
namespace {

constexpr double kTolerance = 2e-6;
constexpr int kShortUnsignedPixels = 65535 / 255, kShortSignedPixels = 32767 / 255;
constexpr int kLongSignedPixels = INT32_MAX / 65535;

using Region = std::vector<std::int8_t>;  // 1 at each pixel of a kernel that belongs to it

struct Levels {
  Region support, trench;
  double plateau, floor;
};

int area(const Region& region) { return std::count(region.begin(), region.end(), 1); }

std::optional<Levels> levels_of(View<const double> kernel) {
  Levels levels{Region(kernel.size()), Region(kernel.size()), 0, 0};
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const double weight = kernel.data[i];
    levels.support[i] = weight != 0;
    levels.trench[i] = weight < 0;
    (weight < 0 ? levels.floor : levels.plateau) += weight;
  }
  levels.floor /= std::max(1, area(levels.trench));
  levels.plateau /= std::max(1, area(levels.support) - area(levels.trench));
  double error = 0;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const double weight = kernel.data[i];
    if (weight != 0) error += std::abs(weight - (weight < 0 ? levels.floor : levels.plateau));
  }
  if (error > kTolerance || area(levels.support) > kLongSignedPixels) return std::nullopt;
  return levels;
}

// The terms of `region` less `other`, with `other` moved up by `rise` rows.
Sum difference(const Region& region, const Region& other, int rise, int size) {
  Sum sum;
  for (int y = -rise; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      const int sign = (y >= 0 ? region[y * size + x] : 0) -
                       (y + rise < size ? other[(y + rise) * size + x] : 0);
      if (sign != 0) sum.push_back({0, size - 1 - y, x, sign < 0});
    }
  }
  return sum;
}

bool is_added(const Term& term) { return !term.negative; }

// One or more parts of `sum`, each of which fits signed 16 bits for 8-bit pixels.
std::vector<Sum> short_pieces(const Sum& sum) {
  std::vector<Sum> pieces(1);
  int taken[2] = {};
  for (const Term& term : sum) {
    const std::size_t piece = taken[term.negative]++ / kShortSignedPixels;
    if (piece == pieces.size()) pieces.emplace_back();
    pieces[piece].push_back(term);
  }
  return pieces;
}

// The rows and columns at which a plane is read.
struct Demand {
  int newest = INT_MAX, oldest = 0, left = INT_MAX, right = 0;

  void include(int lag, int first, int last) {
    newest = std::min(newest, lag);
    oldest = std::max(oldest, lag);
    left = std::min(left, first);
    right = std::max(right, last);
  }
};

}  // namespace

std::optional<TwoLevelPlan> plan_two_level(const Kernels& kernels) {
  std::vector<std::vector<Levels>> levels(kernels.scales);
  int largest_trench = 0, largest_support = 1;
  for (int scale = 0; scale < kernels.scales; ++scale) {
    for (int angle = 0; angle < kernels.angles; ++angle) {
      auto found = levels_of(kernels.at(scale, angle));
      if (!found) return std::nullopt;
      largest_trench = std::max(largest_trench, area(found->trench));
      largest_support = std::max(largest_support, area(found->support));
      levels[scale].push_back(std::move(*found));
    }
  }
  const auto total_trench = [](const std::vector<Levels>& scale) {
    return std::accumulate(scale.begin(), scale.end(), 0,
                           [](int sum, const Levels& one) { return sum + area(one.trench); });
  };
  std::stable_sort(levels.begin(), levels.end(),
                   [&](auto& a, auto& b) { return total_trench(a) < total_trench(b); });

  const int size = kernels.size;
  TwoLevelPlan plan{kernels.scales, kernels.angles, size, 0, true, largest_support, {}, {}, {}};
  if (largest_trench > kShortUnsignedPixels) {
    // Thin rims take fewer terms than the edges of whole trenches, and thick ones more.
    int edges = 0;
    for (int scale = 1; scale < kernels.scales; ++scale) {
      for (const Levels& one : levels[scale])
        edges += difference(one.trench, one.trench, 1, size).size();
    }
    const int rims = total_trench(levels.back()) - total_trench(levels.front());
    plan.running_trenches = edges < rims ? kernels.scales : 1;
  }
  const auto add = [&](Sum sum, double support_weight, double trench_weight) {
    plan.sums.push_back(std::move(sum));
    plan.regions.push_back({0, 0, float(support_weight), float(trench_weight), false});
  };
  const auto add_running = [&](const Region& region, double support_weight, double trench_weight) {
    for (Sum& piece : short_pieces(difference(region, region, 1, size))) {
      add(std::move(piece), support_weight, trench_weight);
      plan.regions.back().continues = true;
    }
    plan.regions.back().continues = false;
  };
  const Region nothing(size * size);
  for (int turn = 0; turn < kernels.angles; ++turn) {
    // Mirror images read many of the same rows, so they follow each other: 0, 1, n - 1, 2, ...
    const int angle = turn % 2 ? (turn + 1) / 2 : (kernels.angles - turn / 2) % kernels.angles;
    const Region& support = levels[0][angle].support;
    add_running(support, 0, 0);
    for (int scale = 0; scale < kernels.scales; ++scale) {
      const Levels& kernel = levels[scale][angle];
      Sum rim =
          difference(kernel.trench, scale ? levels[scale - 1][angle].trench : nothing, 0, size);
      if (kernel.support != support || !std::ranges::all_of(rim, is_added)) return std::nullopt;
      if (scale < plan.running_trenches) {
        add_running(kernel.trench, kernel.plateau, kernel.floor - kernel.plateau);
      } else {
        plan.fits_short_lanes &= rim.size() <= kShortUnsignedPixels;
        add(std::move(rim), kernel.plateau, kernel.floor - kernel.plateau);
      }
    }
  }

  plan.partials = share_sums(plan.sums);
  for (std::size_t i = 0; i < plan.sums.size(); ++i) {
    Sum& sum = plan.sums[i];
    plan.regions[i].added = std::stable_partition(sum.begin(), sum.end(), is_added) - sum.begin();
    plan.regions[i].subtracted = sum.size() - plan.regions[i].added;
  }
  return plan;
}

// Each plane keeps only its live rows, and the planes lie one after another in a window that slides
// down by a row for each row of output. A plane's new row takes the place of the next plane's
// oldest, which is still in the cache, and every term keeps its offset in the window.
TwoLevelLayout::TwoLevelLayout(const TwoLevelPlan& plan, int vector_bytes, bool long_lanes,
                               int image_width) {
  const int lane_bytes = long_lanes ? 4 : 2, lanes = vector_bytes / lane_bytes;
  const int planes = plan.partials.size() + 1;
  // Wide strips waste less on their margins, but the nested trenches then need AVX-512's registers.
  const bool is_wide = vector_bytes == 64 || (vector_bytes == 32 && plan.running_trenches);
  const int vectors = is_wide ? simd::kMaxStripVectors : simd::kMaxStripVectors / 2;
  strip_width = std::min(vectors * lanes, round_up(image_width, 2 * lanes));

  // A partial sum is computed as late, and over as few columns, as its readers allow.
  std::vector<Demand> demand(planes);
  demand[0].include(0, 0, plan.size - 1);
  for (const Sum& sum : plan.sums) {
    for (const Term& term : sum) demand[term.plane].include(term.lag, term.shift, term.shift);
  }
  for (int plane = planes - 1; plane > 0; --plane) {
    const Demand& own = demand[plane];
    for (const Term& term : {plan.partials[plane - 1].first, plan.partials[plane - 1].second}) {
      demand[term.plane].include(own.newest + term.lag, own.left + term.shift,
                                 own.right + term.shift);
    }
  }

  const auto width_of = [&](const Demand& own) {
    return round_up(strip_width + own.right - own.left, lanes);
  };
  const int stride = round_up(width_of(demand[0]), 64 / lane_bytes);
  std::vector<int> newest_row;
  int rows = 0;
  for (const Demand& own : demand) {
    rows += own.oldest - own.newest + 1;
    newest_row.push_back(rows - 1);
    rows += newest_row.size() == 1;  // the input is written a row early
  }
  const auto offset_of = [&](int plane, int lag, int shift) {
    const Demand& own = demand[plane];
    return (newest_row[plane] - (lag - own.newest)) * stride + shift - own.left;
  };
  for (int plane = 1; plane < planes; ++plane) {
    const auto& [first, second] = plan.partials[plane - 1];
    const Demand& own = demand[plane];
    const auto operand = [&](const Term& term) {
      return offset_of(term.plane, own.newest + term.lag, own.left + term.shift);
    };
    partials.push_back({offset_of(plane, own.newest, own.left), operand(first), operand(second),
                        (width_of(own) - strip_width) / lanes, second.negative});
  }
  for (const Sum& sum : plan.sums) {
    for (const Term& term : sum) terms.push_back(offset_of(term.plane, term.lag, term.shift));
  }
  terms.resize(terms.size() + simd::kLookAhead);

  row_bytes = stride * lane_bytes;
  // The last vector of a row may read, and discard, lanes of the next.
  window_bytes = (rows + 1) * row_bytes;
  program = {.scales = plan.scales,
             .angles = plan.angles,
             .long_lanes = long_lanes,
             .realigns = false,
             .running_trenches = plan.running_trenches,
             .input = offset_of(0, 0, 0),
             .input_margin = width_of(demand[0]) - strip_width,
             .stride = stride,
             .partials = partials.data(),
             .partial_count = int(partials.size()),
             .terms = terms.data(),
             .regions = plan.regions.data()};
}

}  // namespace rf
