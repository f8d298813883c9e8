#include "pixels/otsu.hpp"

namespace rf {

int otsu(std::span<const std::int64_t> histogram) {
  const int bins = histogram.size();
  double count = 0, moment = 0;
  for (int bin = 0; bin < bins; ++bin) {
    count += histogram[bin];
    moment += double(histogram[bin]) * bin;
  }
  int best = 0;
  double max_between = -1, lower = 0, lower_moment = 0;
  for (int bin = 0; bin < bins; ++bin) {
    if (histogram[bin] == 0) continue;
    lower += histogram[bin];
    lower_moment += double(histogram[bin]) * bin;
    const double upper = count - lower;
    const double gap = upper > 0 ? lower_moment / lower - (moment - lower_moment) / upper : 0;
    const double between = lower * upper * gap * gap;
    if (between > max_between) {
      max_between = between;
      best = bin;
    }
  }
  return best;
}

}  // namespace rf
