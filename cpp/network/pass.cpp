// One run of a network over a picture.
#include <stdexcept>

#include "base/parallel.hpp"
#include "base/workspace.hpp"
#include "masks/runs.hpp"
#include "network/network.hpp"
#include "network/tensor.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

using simd::kBlockPixels;
using simd::kGroupChannels;
using simd::Step;
using Spans = std::vector<Span>;  // for each row

constexpr int kWantedMargin = 4;       // pixels, which resampling the output reads
constexpr int kWorkPerBand = 1 << 21;  // multiply-adds

// The first row or column of the source that an output's reads.
int first_read(const Layer& layer, int position) {
  if (layer.step == Step::kDoubling) return position / 2;
  const int stride = layer.step == Step::kHalving ? 2 : 1;
  return position * stride - (layer.side - stride) / 2;
}

// At half size, where the last layer runs.
Spans wanted_spans(Mask wanted, int height, int width) {
  Spans spans(height);
  for (const Run& run : runs_of(wanted)) {
    const Span columns{std::max(0, run.begin - kWantedMargin) / 2,
                       std::min(width, (run.end + kWantedMargin + 1) / 2)};
    const int last = std::min(height - 1, (run.y + kWantedMargin) / 2);
    for (int y = std::max(0, run.y - kWantedMargin) / 2; y <= last; ++y) spans[y].include(columns);
  }
  return spans;
}

}  // namespace

class Pass {
 public:
  Pass(const Network& network, Mask wanted, int threads) : network_(network), threads_(threads) {
    const int stride = 1 << network.deepest_level_;
    for (const auto& kind : network.kinds_) {
      tensors_.push_back({.height = round_up(wanted.height, stride) >> kind.level,
                          .width = round_up(wanted.width, stride) >> kind.level,
                          .groups = kind.groups});
      needed_.emplace_back(tensors_.back().height);
    }
    needed_.back() = wanted_spans(wanted, tensors_.back().height, tensors_.back().width);
    for (int index = network.layers_.size() - 1; index >= 0; --index) need_inputs_of(index);
    allocate();
  }

  void quantise(View<const float> planes) const {
    const Tensor& input = tensors_[0];
    const int channels = network_.input_channels();
    const int height = planes.height / channels;
    each_row(0, channels * input.width * kGroupChannels * 8, [&](int y, int) {
      std::fill_n(input.row(y), input.groups * input.pitch() - 1, 0);
      for (int channel = 0; channel < channels; ++channel) {
        std::uint32_t* out = input.row(y) + channel / kGroupChannels * input.pitch();
        const int shift = 8 * (channel % kGroupChannels);
        const std::uint32_t zero = network_.input_.zero[channel];
        const int given = y < height ? planes.width : 0;
        if (given) {
          simd_target().quantise_row(planes.row(channel * height + y),
                                     network_.input_.gain[channel], zero, shift, given, out);
        }
        for (int x = given; x < input.width; ++x) out[x] |= zero << shift;
      }
    });
  }

  void run_layer(int index) const {
    const Tensor& out = tensors_[index + 1];
    const std::vector<std::int32_t> taps = taps_of(index);
    each_row(index + 1, work_per_row(index, taps.size()), [&](int y, int) {
      simd::ConvolutionRow row = row_of(index, taps, y);
      row.out = out.row(y);
      convolve_row()(row);
    });
  }

  void run_last_layer(View<float> logits) const {
    const int index = network_.layers_.size() - 1;
    const Tensor& shape = tensors_.back();
    const std::vector<std::int32_t> taps = taps_of(index);
    Plane<float> scratch(threads_, shape.groups * kGroupChannels * shape.pitch());
    each_row(index + 1, work_per_row(index, taps.size()), [&](int y, int worker) {
      simd::ConvolutionRow row = row_of(index, taps, y);
      row.logits = scratch.row(worker);
      convolve_row()(row);
      for (int down = 0; down < 2; ++down) spread(row, needed_.back()[y], 2 * y + down, logits);
    });
  }

 private:
  void need_inputs_of(int index) {
    const Layer& layer = network_.layers_[index];
    const Tensor& source = tensors_[layer.source];
    for (int y = 0; y < tensors_[index + 1].height; ++y) {
      const Span span = needed_[index + 1][y];
      if (span.empty()) continue;
      if (layer.residual) needed_[*layer.residual][y].include(span);
      const Span columns{std::max(0, first_read(layer, span.begin)),
                         std::min(source.width, first_read(layer, span.end - 1) + layer.side)};
      const int end = std::min(source.height, first_read(layer, y) + layer.side);
      for (int row = std::max(0, first_read(layer, y)); row < end; ++row)
        needed_[layer.source][row].include(columns);
    }
  }

  // A tensor takes the place of an earlier one that is large enough, and is no longer read.
  void allocate() {
    struct Place {
      std::size_t start, size;
      int last_use;
    };
    std::vector<Place> places;
    std::vector<std::size_t> starts;
    std::size_t total = 0;
    for (int index = 0; index + 1 < std::ssize(tensors_); ++index) {
      const std::size_t size = tensors_[index].size();
      auto place = std::ranges::find_if(
          places, [&](const Place& one) { return one.size >= size && one.last_use < index - 1; });
      if (place == places.end()) {
        place = places.insert(place, {total, size, 0});
        total += size;
      }
      place->last_use = network_.kinds_[index].last_use;
      starts.push_back(place->start);
    }
    std::uint32_t* first = workspace(total);
    for (std::size_t index = 0; index < starts.size(); ++index) {
      tensors_[index].memory = first + starts[index];
    }
  }

  // Calls compute(y, worker) for each row of a tensor, and then gives the row its border.
  template <class Compute>
  void each_row(int index, std::int64_t work, Compute compute) const {
    const Tensor& tensor = tensors_[index];
    const auto fill_border = [&](int y) {
      if (tensor.memory) tensor.fill_border(y, network_.kinds_[index].zero);
    };
    const int rows = 1 + kWorkPerBand / work;
    parallel_stretches(divide_up(tensor.height, rows), threads_, [&](int band, int worker) {
      for (int y = band * rows; y < std::min(tensor.height, (band + 1) * rows); ++y) {
        compute(y, worker);
        fill_border(y);
      }
    });
    fill_border(-1);
    fill_border(tensor.height);
  }

  std::int64_t work_per_row(int index, std::int64_t taps) const {
    const Tensor& out = tensors_[index + 1];
    return taps * kGroupChannels * kGroupChannels * out.groups * out.width;
  }

  std::vector<std::int32_t> taps_of(int index) const {
    const Layer& layer = network_.layers_[index];
    const Tensor& source = tensors_[layer.source];
    std::vector<std::int32_t> taps;
    for (int plane = 0; plane < layer.side * source.groups; ++plane) {
      for (int column = 0; column < layer.side; ++column)
        taps.push_back(plane * source.pitch() + first_read(layer, 0) + column);
    }
    return taps;
  }

  simd::ConvolutionRow row_of(int index, const std::vector<std::int32_t>& taps, int y) const {
    const Layer& layer = network_.layers_[index];
    const Span span = needed_[index + 1][y];
    return {.source = tensors_[layer.source].row(first_read(layer, y)),
            .taps = taps.data(),
            .tap_count = int(taps.size()),
            .step = layer.step,
            .groups = tensors_[index + 1].groups,
            .weights = network_.packed_weights_[index].data(),
            .scale = layer.scale.data(),
            .offset = layer.offset.data(),
            .residual_scale = layer.residual_scale.data(),
            .residual = layer.residual ? tensors_[*layer.residual].row(y) : nullptr,
            .out = nullptr,
            .logits = nullptr,
            .pitch = tensors_[index + 1].pitch(),
            .begin = span.begin / kBlockPixels * kBlockPixels,
            .end = round_up(span.end, kBlockPixels)};
  }

  // The last layer's channels are, for each output, the four pixels in raster order.
  void spread(const simd::ConvolutionRow& row, Span span, int y, View<float> logits) const {
    const int height = logits.height / network_.outputs();
    for (int output = 0; y < height && output < network_.outputs(); ++output) {
      float* __restrict out = logits.row(output * height + y);
      const float* even = row.logits + (4 * output + 2 * (y % 2)) * row.pitch;
      const float* odd = even + row.pitch;
      std::fill_n(out, logits.width, Network::kUnwanted);
      const int pairs = std::min(span.end, logits.width / 2);
      for (int x = span.begin; x < pairs; ++x) {
        out[2 * x] = even[x];
        out[2 * x + 1] = odd[x];
      }
      if (span.end > pairs && logits.width % 2) out[2 * pairs] = even[pairs];
    }
  }

  const Network& network_;
  int threads_;
  std::vector<Tensor> tensors_;
  std::vector<Spans> needed_;
};

bool Network::is_supported() { return convolve_row() != nullptr; }

void Network::run(View<const float> planes, Mask wanted, int threads, View<float> logits) const {
  if (!is_supported())
    throw std::invalid_argument("this instruction set cannot run 8-bit networks");
  const Pass pass(*this, wanted, threads);
  pass.quantise(planes);
  for (std::size_t index = 0; index + 1 < layers_.size(); ++index) pass.run_layer(index);
  pass.run_last_layer(logits);
}

}  // namespace rf
