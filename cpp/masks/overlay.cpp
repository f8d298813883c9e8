#include "masks/overlay.hpp"

#include "masks/runs.hpp"

namespace rf {

void paint_mask(Mask mask, std::array<std::uint8_t, 3> colour, View<std::uint8_t> picture) {
  for (const Run& run : runs_of(mask)) {
    std::uint8_t* row = picture.row(run.y);
    for (int x = run.begin; x < run.end; ++x) std::memcpy(row + 3 * x, colour.data(), 3);
  }
}

}  // namespace rf
