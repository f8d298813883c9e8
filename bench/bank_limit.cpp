// The least time a pixel that this CPU's load and add throughput allows the two-level programs.
// docs/development.md has the command that builds it.
#include <chrono>
#include <cstdio>

#include "bank/dolph_chebyshev.hpp"
#include "bank/two_level_plan.hpp"
#include "base/aligned.hpp"

namespace {

typedef std::uint16_t Shorts __attribute__((vector_size(RF_VECTOR_BYTES)));
constexpr int kLanes = RF_VECTOR_BYTES / 2, kVectors = 8, kRepeats = 1 << 22;

template <class Step>
double nanoseconds_a_vector(Step step) {
  double least = 1e9;
  for (int trial = 0; trial < 9; ++trial) {
    Shorts sums[kVectors] = {};
    const auto began = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        Shorts sum = sums[v] + step(repeat * kVectors * kLanes, v * kLanes, sums[v]);
        asm volatile("" : "+v"(sum));  // or the compiler would skip the work
        sums[v] = sum;
      }
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - began;
    least = std::min(least, took.count() / kRepeats / kVectors);
  }
  return least;
}

// `bytes` is a power of two.
double load_time(int bytes, int misalignment) {
  const auto memory = rf::allocate_aligned<std::uint16_t>(bytes / 2 + kLanes);
  std::fill_n(memory.get(), bytes / 2 + kLanes, 1);
  return nanoseconds_a_vector([=, data = memory.get() + misalignment](int block, int lane, Shorts) {
    Shorts loaded;
    std::memcpy(&loaded, data + (block & (bytes / 2 - 1)) + lane, sizeof loaded);
    return loaded;
  });
}

void report(const char* name, double first, double last, int scales, int width, int length) {
  const int size = rf::dolph_chebyshev_size(width, length, 12);
  rf::Kernels kernels{scales, 12, size, std::vector<double>(scales * 12 * size * size)};
  for (int i = 0; i < scales * 12; ++i) {
    rf::dolph_chebyshev_kernel(first + (last - first) * (i / 12) / (scales - 1), width, length,
                               i % 12, 12, {&kernels.weights[i * size * size], size, size});
  }
  const rf::TwoLevelPlan plan = *rf::plan_two_level(kernels);
  const rf::TwoLevelLayout layout(plan, RF_VECTOR_BYTES, false, 4000);
  double terms = 0, partials = 0;
  for (const rf::Sum& sum : plan.sums) terms += sum.size();
  for (const auto& partial : layout.partials) {
    partials += 1 + double(partial.extra_vectors) * kLanes / layout.strip_width;
  }

  // For each half vector, a kernel widens, converts, scales twice and compares with a loaded best;
  // a running sum loads, adds and, for a support, widens and converts.
  const int responses = 12 * scales, running = 12 * (1 + plan.running_trenches);
  const double window_loads = terms + 2 * partials, own_loads = 2 * (responses + running);
  const double operations = terms + partials + 2 * (5 * responses + running + 2 * 12);
  const double aligned = load_time(1 << 14, 0);
  const double in_place = load_time(layout.window_bytes < 1 << 17 ? 1 << 14 : 1 << 18, 1);
  const double add = nanoseconds_a_vector([](int, int, Shorts sum) { return sum; });
  std::printf("%s: %.0f loads and %.0f operations for %d pixels, in %zu KB\n", name,
              window_loads + own_loads, operations, kLanes, layout.window_bytes / 1000);
  std::printf("  ns a pixel: operations %.1f, aligned loads %.1f, loads as they lie %.1f\n",
              operations * add / kLanes, (window_loads + own_loads) * aligned / kLanes,
              (window_loads * in_place + own_loads * aligned) / kLanes);
}

}  // namespace

int main() {
  report("stare", 1, 3, 5, 17, 11);
  report("hrf", 5, 9, 7, 51, 33);
}
