#include "network/network.hpp"

#include <cmath>
#include <stdexcept>

namespace rf {
namespace {

using simd::kGroupChannels;
using simd::Step;

constexpr int kMaxChannels = 1024;
constexpr int kMaxLevel = 8;
constexpr int kMaxWeight = 63;

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

bool fits_step(int side, Step step) {
  if (step == Step::kHalving) return side == 2 || side == 4;
  return side == 1 || (side == 3 && step == Step::kSame);
}

// For each output group, row, input group and column of the kernel: four channels' four weights.
std::vector<std::int32_t> pack(const Layer& layer, int source_channels) {
  const int channels = layer.scale.size();
  const int source_groups = divide_up(source_channels, kGroupChannels);
  const int taps = layer.side * source_groups * layer.side;
  std::vector<std::int32_t> packed(std::size_t(channels) * taps);
  auto* bytes = reinterpret_cast<std::int8_t*>(packed.data());
  auto weight = layer.weights.begin();
  for (int channel = 0; channel < channels; ++channel) {
    for (int place = 0; place < layer.side * layer.side; ++place) {
      for (int from = 0; from < source_channels; ++from) {
        const int row_and_group = place / layer.side * source_groups + from / kGroupChannels;
        const int tap = row_and_group * layer.side + place % layer.side;
        const int slot =
            (channel / kGroupChannels * taps + tap) * kGroupChannels + channel % kGroupChannels;
        bytes[slot * kGroupChannels + from % kGroupChannels] = *weight++;
      }
    }
  }
  return packed;
}

}  // namespace

Network::Network(InputLevels input, std::vector<Layer> layers)
    : input_(std::move(input)), layers_(std::move(layers)) {
  require(input_channels() >= 1 && input_channels() <= kMaxChannels &&
              input_.zero.size() == input_.gain.size(),
          "the input's levels do not fit");
  require(!layers_.empty(), "there are no layers");
  kinds_.push_back({divide_up(input_channels(), kGroupChannels), 0, input_.zero, 0});
  kinds_[0].zero.resize(kinds_[0].groups * kGroupChannels);
  for (std::size_t index = 0; index < layers_.size(); ++index) add_tensor(layers_[index], index);
  require(kinds_.back().level == 1, "the last layer must run at half size");
}

void Network::add_tensor(const Layer& layer, int index) {
  const auto exists = [&](int tensor) { return tensor >= 0 && tensor <= index; };
  require(exists(layer.source) && exists(layer.residual.value_or(0)), "a layer reads a later one");
  const std::size_t channels = layer.scale.size();
  const int source_channels = layer.source ? kinds_[layer.source].zero.size() : input_channels();
  require(channels > 0 && channels <= kMaxChannels && channels % kGroupChannels == 0 &&
              fits_step(layer.side, layer.step),
          "a layer has an unknown shape");
  require(layer.weights.size() == channels * layer.side * layer.side * source_channels &&
              layer.offset.size() == channels && layer.residual_scale.size() == channels &&
              layer.zero.size() == channels,
          "a layer's arrays do not fit each other");
  require(
      std::ranges::all_of(layer.weights, [](int weight) { return std::abs(weight) <= kMaxWeight; }),
      "a weight has more than 7 bits");
  for (const auto* values : {&layer.scale, &layer.offset, &layer.residual_scale}) {
    require(std::ranges::all_of(*values, [](float value) { return std::isfinite(value); }),
            "a scale is not finite");
  }

  const int change = (layer.step == Step::kHalving) - (layer.step == Step::kDoubling);
  const TensorKind kind{int(channels) / kGroupChannels, kinds_[layer.source].level + change,
                        layer.zero, index};
  require(kind.level >= 0 && kind.level <= kMaxLevel, "a layer is too large or too small");
  kinds_[layer.source].last_use = index;
  if (layer.residual) {
    TensorKind& residual = kinds_[*layer.residual];
    require(residual.groups == kind.groups && residual.level == kind.level,
            "a residual has another shape");
    residual.last_use = index;
  }
  deepest_level_ = std::max(deepest_level_, kind.level);
  packed_weights_.push_back(pack(layer, source_channels));
  kinds_.push_back(kind);
}

}  // namespace rf
