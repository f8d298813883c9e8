#include "network/network.hpp"

#include "bindings/folders.hpp"

namespace rf::bindings {
namespace {

template <class T>
std::vector<T> values_of(const py::handle& record, const char* name) {
  const auto array = record.attr(name).cast<Array<T>>();
  return {array.data(), array.data() + array.size()};
}

// Takes the records of retina_filters.models.quantised.
std::unique_ptr<Network> make_network(const py::object& input, const py::iterable& records) {
  std::vector<Layer> layers;
  for (const py::handle record : records) {
    const int step = record.attr("step").cast<int>();
    require(step >= 0 && step <= int(simd::Step::kDoubling), "a layer has an unknown step");
    layers.push_back({.source = record.attr("source").cast<int>(),
                      .residual = record.attr("residual").cast<std::optional<int>>(),
                      .side = record.attr("side").cast<int>(),
                      .step = simd::Step(step),
                      .weights = values_of<std::int8_t>(record, "weights"),
                      .scale = values_of<float>(record, "scale"),
                      .offset = values_of<float>(record, "offset"),
                      .residual_scale = values_of<float>(record, "residual_scale"),
                      .zero = values_of<std::uint8_t>(record, "zero")});
  }
  InputLevels levels{values_of<float>(input, "gain"), values_of<std::uint8_t>(input, "zero")};
  return std::make_unique<Network>(std::move(levels), std::move(layers));
}

Array<float> run(const Network& network, const Array<float>& planes, const Array<bool>& wanted,
                 int threads) {
  const Mask inside = view(wanted);
  require(inside.size() > 0 && planes.ndim() == 3 && planes.shape(0) == network.input_channels() &&
              planes.shape(1) == inside.height && planes.shape(2) == inside.width,
          "expected (channels, H, W)");
  Array<float> logits({network.outputs(), inside.height, inside.width});
  const View<const float> in{planes.data(), network.input_channels() * inside.height, inside.width};
  const View<float> out{logits.mutable_data(), network.outputs() * inside.height, inside.width};
  without_gil([&] { network.run(in, inside, threads, out); });
  return logits;
}

}  // namespace

void bind_network(py::module_& module) {
  py::class_<Network>(module, "Network")
      .def(py::init(&make_network))
      .def_static("is_supported", &Network::is_supported)
      .def_property_readonly("input_channels", &Network::input_channels)
      .def_property_readonly("outputs", &Network::outputs)
      .def("run", run);
}

}  // namespace rf::bindings
