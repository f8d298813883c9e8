#include "pixels/rgb.hpp"

#include "base/parallel.hpp"
#include "pixels/levels.hpp"

namespace rf {

void to_rgb(const Photograph& photo, int threads, View<std::uint8_t> picture) {
  parallel_rows(picture.height, photo.width, threads, [&](int first, int last) {
    std::vector<std::uint16_t> levels(picture.width);
    for (int y = first; y < last; ++y) {
      if (photo.is_packed()) {
        std::copy_n(photo.packed_row(y), picture.width, picture.row(y));
      } else {
        read_rgb_levels(photo, y, 0, photo.width, levels.data());
        round_to_bytes(levels.data(), picture.width, picture.row(y));
      }
    }
  });
}

}  // namespace rf
