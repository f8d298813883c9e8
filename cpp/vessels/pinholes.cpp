#include "vessels/pinholes.hpp"

#include <cmath>

#include "masks/components.hpp"
#include "masks/morphology.hpp"

namespace rf {
namespace {

// A hole's size is the root of its area. These are shares of the field's diameter.
constexpr double kTinySize = 0.008;
constexpr double kMaxSize = 0.03;
constexpr double kMinWall = 0.4;  // times the size

bool is_pinhole(const Runs& gap, Mask mask, double diameter) {
  const Box box = bounds(gap);
  if (box.top == 0 || box.left == 0 || box.bottom == mask.height || box.right == mask.width) {
    return false;
  }
  const double size = std::sqrt(area(gap));
  if (size <= kTinySize * diameter) return true;
  if (size > kMaxSize * diameter) return false;
  // Dilation takes time for every row of its frame, so that holds only the rows in reach.
  const int wall = std::ceil(kMinWall * size);
  const int top = std::max(0, box.top - wall);
  const int bottom = std::min(mask.height, box.bottom + wall);
  Runs raised = gap;
  for (Run& run : raised) run.y -= top;
  std::int64_t background = 0;
  for (const Run& run : dilate(raised, wall, bottom - top, mask.width)) {
    const std::uint8_t* row = mask.row(top + run.y);
    background += std::count(row + run.begin, row + run.end, 0);
  }
  return background == area(gap);
}

}  // namespace

Runs fill_pinholes(View<std::uint8_t> mask, const Runs& runs, double diameter) {
  std::vector<Runs> gaps =
      components(complement(runs, mask.height, mask.width), Connectivity::kFour);
  std::erase_if(gaps, [&](const Runs& gap) { return !is_pinhole(gap, mask, diameter); });
  for (const Runs& gap : gaps) paint(gap, 1, mask);
  return gaps.empty() ? runs : runs_of(mask);
}

}  // namespace rf
