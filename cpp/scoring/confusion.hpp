// The counts behind the pixel scores.
#pragma once

#include "base/image.hpp"

namespace rf {

struct Confusion {
  std::int64_t true_positives, false_positives, false_negatives, true_negatives;
};

Confusion count_confusion(Mask prediction, Mask truth, Mask region);

}  // namespace rf
