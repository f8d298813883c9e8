#include "bank/bank.hpp"

#include <atomic>
#include <bit>
#include <stdexcept>

#include "base/parallel.hpp"
#include "masks/runs.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

// Strips of full height from the first wanted column, each trimmed to its wanted rows.
std::vector<simd::Tile> wanted_strips(Mask wanted, int strip_width, int threads, View<float> out) {
  const Runs runs = wanted.data ? runs_of(wanted, threads) : complement({}, out.height, out.width);
  const Box box = bounds(runs);
  std::vector<simd::Tile> strips;
  for (int left = box.left; left < box.right; left += strip_width) {
    const int right = std::min(box.right, left + strip_width);
    const auto meets = [&](const Run& run) { return run.begin < right && run.end > left; };
    const auto first = std::find_if(runs.begin(), runs.end(), meets);
    if (first == runs.end()) continue;
    const int bottom = std::find_if(runs.rbegin(), runs.rend(), meets)->y + 1;
    strips.push_back({first->y, left, bottom - first->y, right - left, out.data});
  }
  return strips;
}

// Each cut costs a kernel's height of warm-up, so tiles start tall and shrink towards the end,
// where they let the threads finish together.
std::vector<simd::Tile> cut_for_threads(std::vector<simd::Tile> strips, int shortest, int threads) {
  if (threads == 1) return strips;
  std::int64_t rows_left = 0;
  for (const simd::Tile& strip : strips) rows_left += strip.height;
  std::vector<simd::Tile> tiles;
  for (simd::Tile& rest : strips) {
    while (rest.height > 0) {
      const std::int64_t share = std::max<std::int64_t>(shortest, rows_left / (2 * threads));
      const int height = rest.height < share + shortest ? rest.height : share;
      tiles.push_back({rest.top, rest.left, height, rest.width, rest.out});
      rest.top += height;
      rest.height -= height;
      rows_left -= height;
    }
  }
  return tiles;
}

// Waking a thread costs more than a small patch does.
int threads_for(View<float> out, int threads) { return out.size() < 96 * 96 ? 1 : threads; }

// Most float and many 16-bit pictures are 8-bit ones in other units, and bytes sum twice as fast.
std::optional<Plane<std::uint8_t>> as_exact_bytes(GreyImage image, View<float> shape, int threads) {
  const MirroredImage plain(image, shape.height, shape.width, 0, 2);
  const simd::Table& target = simd_target();
  Plane<std::uint8_t> bytes(shape.height, shape.width);
  std::atomic<bool> is_exact = true;
  parallel_rows(shape.height, shape.width, threads, [&](int first, int last) {
    std::vector<float> units(shape.width);
    for (int y = first; y < last && is_exact; ++y) {
      target.read_units(plain.source, y, 0, shape.width, 1, units.data());
      if (!target.exact_bytes_row(units.data(), shape.width, bytes.row(y))) is_exact = false;
    }
  });
  return is_exact ? std::optional(std::move(bytes)) : std::nullopt;
}

// The finest power of two at which a support's sum of floats fits 31 bits.
float fixed_one_for(const TwoLevelPlan& plan) {
  return std::bit_floor(unsigned(INT32_MAX / (kMaxFloat * plan.largest_support)));
}

}  // namespace

Bank::Bank(Kernels kernels) : kernels_(std::move(kernels)) {
  if (kernels_.size % 2 == 0 || kernels_.size > kMaxKernelSide || kernels_.weights.empty()) {
    throw std::invalid_argument("kernels must be squares with an odd side of at most 255");
  }
  two_level_ = plan_two_level(kernels_);
}

void Bank::respond(GreyImage image, Mask wanted, int threads, View<float> out) const {
  constexpr float kCoarsestFixedOne = 1 << 19;  // each pixel is then rounded by under 1e-6
  threads = threads_for(out, threads);
  if (!two_level_) return respond_by_fourier(image, wanted, threads, out);
  const auto bytes =
      image.sample == simd::Sample::kUint8 ? std::nullopt : as_exact_bytes(image, out, threads);
  if (bytes) image = {bytes->data, simd::Sample::kUint8};
  if (image.sample == simd::Sample::kFloat32 && fixed_one_for(*two_level_) < kCoarsestFixedOne) {
    return respond_by_fourier(image, wanted, threads, out);
  }
  respond_by_sums(image, wanted, threads, out);
}

void Bank::respond_by_sums(GreyImage image, Mask wanted, int threads, View<float> out) const {
  const simd::Table& target = simd_target();
  TwoLevelLayout layout(*two_level_, target.vector_bytes,
                        image.sample != simd::Sample::kUint8 || !two_level_->fits_short_lanes,
                        out.width);
  layout.program.realigns = shifts_lanes_quickly();
  MirroredImage mirrored(image, out.height, out.width, radius(),
                         layout.strip_width + layout.program.input_margin);
  if (image.sample == simd::Sample::kFloat32)
    mirrored.source.fixed_one = fixed_one_for(*two_level_);
  const auto tiles = cut_for_threads(wanted_strips(wanted, layout.strip_width, threads, out),
                                     3 * kernels_.size, threads);
  const std::size_t running_count =
      (1 + two_level_->running_trenches) * kernels_.angles * layout.strip_width;
  std::vector<Aligned<std::uint8_t>> windows(threads);
  parallel_for(tiles.size(), threads, [&](int index, int worker) {
    auto& window = windows[worker];
    if (!window) {
      window = allocate_aligned<std::uint8_t>(layout.window_bytes +
                                              (out.height + kernels_.size) * layout.row_bytes);
    }
    const auto running = allocate_aligned<std::int32_t>(running_count);
    const auto best = allocate_aligned<float>(kernels_.scales * layout.strip_width);
    std::fill_n(window.get(), layout.window_bytes, 0);
    std::fill_n(running.get(), running_count, 0);
    target.two_level_strip(layout.program, mirrored.source, tiles[index],
                           {window.get(), running.get(), best.get()});
  });
}

void Bank::respond_by_fourier(GreyImage image, Mask wanted, int threads, View<float> out) const {
  const int size = fourier_size(kernels_, out.height, out.width), valid = size - kernels_.size + 1;
  const auto spectra = spectra_for(size, threads);
  const MirroredImage mirrored(image, out.height, out.width, radius(), size + 2);
  std::vector<simd::Tile> tiles;
  for (const simd::Tile& strip : wanted_strips(wanted, valid, threads, out)) {
    for (int row = 0; row < strip.height; row += valid) {
      tiles.push_back({strip.top + row, strip.left, std::min(valid, strip.height - row),
                       strip.width, out.data});
    }
  }
  std::vector<Aligned<float>> scratch(threads);
  parallel_for(tiles.size(), threads, [&](int index, int worker) {
    if (!scratch[worker]) scratch[worker] = fourier_scratch(size);
    spectra->made_for->fourier_tile(spectra->plan, mirrored.source, tiles[index],
                                    scratch[worker].get());
  });
}

// Never waits for the lock, which a fork could have left held: a busy cache is only a miss.
std::shared_ptr<const FourierSpectra> Bank::spectra_for(int size, int threads) const {
  const simd::Table& target = simd_target();
  std::shared_ptr<const FourierSpectra> spectra;
  if (const std::unique_lock lock{spectra_lock_, std::try_to_lock}) spectra = last_spectra_;
  if (spectra && spectra->plan.size == size && spectra->made_for == &target) return spectra;
  spectra = std::make_shared<const FourierSpectra>(kernels_, size, target, threads);
  if (const std::unique_lock lock{spectra_lock_, std::try_to_lock}) last_spectra_ = spectra;
  return spectra;
}

}  // namespace rf
