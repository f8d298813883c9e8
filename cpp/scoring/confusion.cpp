#include "scoring/confusion.hpp"

namespace rf {

Confusion count_confusion(Mask prediction, Mask truth, Mask region) {
  constexpr std::size_t kBlock = 240;  // whole vectors, and few enough to count in a byte
  std::int64_t pixels = 0, found = 0, labelled = 0, both = 0;
  for (std::size_t first = 0; first < region.size(); first += kBlock) {
    std::uint8_t counts[4] = {};
    for (std::size_t i = first, last = std::min(first + kBlock, region.size()); i < last; ++i) {
      const std::uint8_t inside = region.data[i] != 0, is_found = prediction.data[i] != 0;
      const std::uint8_t is_labelled = inside & (truth.data[i] != 0);
      counts[0] += inside;
      counts[1] += inside & is_found;
      counts[2] += is_labelled;
      counts[3] += is_labelled & is_found;
    }
    pixels += counts[0];
    found += counts[1];
    labelled += counts[2];
    both += counts[3];
  }
  return {both, found - both, labelled - both, pixels - found - labelled + both};
}

}  // namespace rf
