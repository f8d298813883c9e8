#pragma once

#include <algorithm>
#include <vector>

namespace rf {

// The value below which `share` of the values lie; 0 if there are none.
inline float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + std::ptrdiff_t(share * (values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

inline float median(std::vector<float> values) { return quantile(std::move(values), 0.5); }

}  // namespace rf
