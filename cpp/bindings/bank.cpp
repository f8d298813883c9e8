#include "bank/bank.hpp"

#include "bank/dolph_chebyshev.hpp"
#include "bindings/folders.hpp"

namespace rf::bindings {
namespace {

Array<double> dolph_chebyshev_kernels(const std::vector<double>& scales, double width,
                                      double length, int angles) {
  const int size = dolph_chebyshev_size(width, length, angles);
  Array<double> kernels({int(scales.size()), angles, size, size});
  View<double> kernel{kernels.mutable_data(), size, size};
  without_gil([&] {
    for (const double scale : scales) {
      for (int index = 0; index < angles; ++index) {
        dolph_chebyshev_kernel(scale, width, length, index, angles, kernel);
        kernel.data += kernel.size();
      }
    }
  });
  return kernels;
}

std::unique_ptr<Bank> make_bank(const Array<double>& kernels) {
  require(kernels.ndim() == 4 && kernels.shape(2) == kernels.shape(3), "expected square kernels");
  Kernels copy{int(kernels.shape(0)), int(kernels.shape(1)), int(kernels.shape(2)),
               std::vector(kernels.data(), kernels.data() + kernels.size())};
  return without_gil([&] { return std::make_unique<Bank>(std::move(copy)); });
}

template <class Value>
Array<float> respond(const Bank& bank, const Array<Value>& grey,
                     const std::optional<Array<bool>>& wanted, int threads) {
  const auto pixels = view(grey);
  const Mask mask = view_like(wanted, pixels);
  return produce<float>(
      pixels, [&](auto out) { bank.respond({pixels.data, kSampleOf<Value>}, mask, threads, out); });
}

}  // namespace

void bind_bank(py::module_& module) {
  module.def("dolph_chebyshev_kernels", dolph_chebyshev_kernels);
  py::class_<Bank>(module, "Bank")
      .def(py::init(&make_bank))
      .def_property_readonly("is_two_level", &Bank::is_two_level)
      .def_property_readonly("radius", &Bank::radius)
      .def("respond", respond<std::uint8_t>)
      .def("respond", respond<std::uint16_t>)
      .def("respond", respond<float>);
}

}  // namespace rf::bindings
