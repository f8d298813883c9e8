#include "filters/decision_table.hpp"

#include "base/parallel.hpp"

namespace rf {

void look_up(View<const float> table, float reach, View<const float> first,
             View<const float> second, int threads, View<float> out) {
  const auto locate = [per_unit = 0.5f / reach](float feature, int entries) {
    const float position =
        std::min(std::max(0.0f, feature * per_unit + 0.5f), 1.0f) * (entries - 1);
    const int before = std::min(int(position), entries - 2);
    return std::pair(before, position - before);
  };
  parallel_rows(out.height, out.width, threads, [=](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < out.width; ++x) {
        const auto [row, down] = locate(first(y, x), table.height);
        const auto [column, across] = locate(second(y, x), table.width);
        const float *upper = &table(row, column), *lower = upper + table.width;
        const float top = upper[0] + (upper[1] - upper[0]) * across;
        out(y, x) = top + (lower[0] + (lower[1] - lower[0]) * across - top) * down;
      }
    }
  });
}

}  // namespace rf
