// Runs a quantised convolutional network: 8-bit activations, and 7-bit weights.
#pragma once

#include <optional>
#include <vector>

#include "base/image.hpp"
#include "simd/table.hpp"

namespace rf {

// out = scale * (weights . source) + offset + residual_scale * residual, rounded and kept to 0-255.
// Tensor 0 is the input, and tensor i + 1 is the output of layer i.
struct Layer {
  int source;
  std::optional<int> residual;
  int side;
  simd::Step step;
  std::vector<std::int8_t> weights;  // (channels, side, side, the source's channels)
  std::vector<float> scale, offset, residual_scale;
  std::vector<std::uint8_t> zero;  // what stands for 0 in each channel; it pads the border
};

// A pixel's level is value * gain + zero.
struct InputLevels {
  std::vector<float> gain;
  std::vector<std::uint8_t> zero;
};

class Network {
 public:
  // The last layer runs at half size and is not rounded. Its channels are the outputs of the four
  // pixels that each of its own stands for. Throws std::invalid_argument if the layers do not fit.
  Network(InputLevels input, std::vector<Layer> layers);

  static bool is_supported();  // by the instruction set in use

  int input_channels() const { return input_.gain.size(); }
  int outputs() const { return layers_.back().scale.size() / 4; }

  // `planes` has the input's channels one above the other, and `logits` likewise the outputs.
  // Only what lies near `wanted` is computed; the rest gets `kUnwanted`.
  void run(View<const float> planes, Mask wanted, int threads, View<float> logits) const;

  static constexpr float kUnwanted = -30;

 private:
  struct TensorKind {
    int groups;
    int level;  // how many times the input's size was halved
    std::vector<std::uint8_t> zero;
    int last_use;  // the layer
  };

  void add_tensor(const Layer& layer, int index);

  InputLevels input_;
  std::vector<Layer> layers_;
  std::vector<TensorKind> kinds_;
  std::vector<std::vector<std::int32_t>> packed_weights_;
  int deepest_level_ = 0;

  friend class Pass;
};

}  // namespace rf
