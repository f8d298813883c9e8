#include "masks/threshold.hpp"

#include "base/parallel.hpp"
#include "masks/components.hpp"
#include "pixels/resample.hpp"
#include "simd/dispatch.hpp"

namespace rf {

void sigmoid(View<float> logits, int threads) {
  parallel_rows(logits.height, logits.width, threads, [&](int first, int last) {
    simd_target().sigmoid_row((last - first) * logits.width, logits.row(first));
  });
}

void restore_map(View<const float> map, Box box, Mask field, int threads, View<float> out) {
  std::fill(out.row(0), out.row(box.top), 0);
  std::fill(out.row(box.bottom), out.row(out.height), 0);
  const auto clip = [&](int row, const float* values) {
    const int y = box.top + row;
    std::fill(out.row(y), out.row(y) + box.left, 0);
    std::fill(out.row(y) + box.right, out.row(y + 1), 0);
    simd_target().clip_inside_row(values, &field(y, box.left), box.width(), &out(y, box.left));
  };
  resample(map, {0, 0, map.height, map.width}, box.height(), box.width(), threads, clip);
}

void threshold_map(View<float> probability, float threshold, int min_area, int threads,
                   View<std::uint8_t> out) {
  const Runs runs = runs_above(probability, threshold, threads);
  const Runs kept = without_islands(runs, min_area);
  draw(kept, out, threads);
  auto next_kept = kept.begin();
  for (const Run& run : runs) {
    if (next_kept != kept.end() && next_kept->y == run.y && next_kept->begin == run.begin) {
      ++next_kept;
      continue;
    }
    std::fill(&probability(run.y, run.begin), &probability(run.y, run.end), threshold);
  }
}

}  // namespace rf
