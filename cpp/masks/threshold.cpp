#include "masks/threshold.hpp"

#include "base/parallel.hpp"
#include "masks/components.hpp"
#include "simd/dispatch.hpp"

namespace rf {

void clip_inside(View<float> probability, Mask field, int threads) {
  parallel_rows(field.height, field.width, threads, [&](int first, int last) {
    simd_target().clip_inside_row(field.row(first), (last - first) * field.width,
                                  probability.row(first));
  });
}

void threshold_map(View<float> probability, float threshold, int min_area, int threads,
                   View<std::uint8_t> out) {
  parallel_rows(out.height, out.width, threads, [&](int first, int last) {
    simd_target().above_row(probability.row(first), threshold, (last - first) * out.width,
                            out.row(first));
  });
  if (min_area <= 1) return;
  const Runs runs = runs_of(out);
  const Runs kept = without_islands(runs, min_area);
  auto next_kept = kept.begin();
  for (const Run& run : runs) {
    if (next_kept != kept.end() && next_kept->y == run.y && next_kept->begin == run.begin) {
      ++next_kept;
      continue;
    }
    std::fill(&out(run.y, run.begin), &out(run.y, run.end), 0);
    std::fill(&probability(run.y, run.begin), &probability(run.y, run.end), threshold);
  }
}

}  // namespace rf
