#include "pixels/grey.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "pixels/levels.hpp"
#include "simd/dispatch.hpp"

namespace rf {

void to_grey(const Photograph& photo, GreyWeights weights, int threads, View<std::uint8_t> out) {
  constexpr std::uint32_t kOne = 1 << 15;
  const std::uint32_t red = std::lround(weights[0] * kOne), blue = std::lround(weights[2] * kOne);
  const std::uint32_t green = kOne - red - blue, fixed[3] = {red, green, blue};
  const bool is_one_channel = green == kOne || photo.channel_stride == 0;
  const simd::Table& target = simd_target();
  parallel_rows(out.height, out.width, threads, [=, &target](int first, int last) {
    std::vector<std::uint16_t> levels(photo.is_packed() ? 0 : 3 * out.width);
    for (int y = first, width = out.width; y < last; ++y) {
      std::uint8_t* __restrict row = out.row(y);
      if (photo.is_packed()) {
        target.grey_row(photo.packed_row(y), fixed, width, row);
      } else if (is_one_channel) {
        read_channel_levels(photo, y, 1, levels.data());
        round_to_bytes(levels.data(), width, row);
      } else {
        read_rgb_levels(photo, y, 0, width, levels.data());
        const std::uint16_t* rgb = levels.data();
        for (int x = 0; x < width; ++x) {
          row[x] = (red * rgb[0] + green * rgb[1] + blue * rgb[2] + 257 * kOne / 2) / (257 * kOne);
          rgb += 3;
        }
      }
    }
  });
}

}  // namespace rf
