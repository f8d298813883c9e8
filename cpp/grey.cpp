#include "grey.hpp"

#include <cmath>

#include "dispatch.hpp"
#include "parallel.hpp"

namespace rf {

void to_grey(const Photograph& photo, GreyWeights weights, int threads, View<std::uint8_t> out) {
  constexpr std::uint32_t kOne = 1 << 15;
  const std::uint32_t red = std::lround(weights[0] * kOne), blue = std::lround(weights[2] * kOne);
  const std::uint32_t green = kOne - red - blue, fixed[3] = {red, green, blue};
  const bool is_one_channel = green == kOne || photo.channel_stride == 0;
  const simd::Table& target = simd_target();
  with_levels(photo, [&](auto level) {
    parallel_rows(out.height, out.width, threads, [=, &target](int first, int last) {
      for (int y = first, width = out.width; y < last; ++y) {
        std::uint8_t* __restrict row = out.row(y);
        if (photo.is_packed()) {
          target.grey_row(photo.packed_row(y), fixed, width, row);
        } else if (is_one_channel) {
          for (int x = 0; x < width; ++x) row[x] = (level(y, x, 1) + 128) / 257;
        } else {
          for (int x = 0; x < width; ++x) {
            const auto sum = red * level(y, x, 0) + green * level(y, x, 1) + blue * level(y, x, 2);
            row[x] = (sum + 257 * kOne / 2) / (257 * kOne);
          }
        }
      }
    });
  });
}

}  // namespace rf
