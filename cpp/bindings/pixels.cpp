#include "bindings/folders.hpp"
#include "pixels/grey.hpp"
#include "pixels/otsu.hpp"
#include "pixels/resample.hpp"
#include "pixels/rgb.hpp"

namespace rf::bindings {
namespace {

struct Size {
  Size(std::pair<int, int> size) : height(size.first), width(size.second) {
    require(height > 0 && width > 0, "expected a positive size");
  }

  int height, width;
};

template <class From, class To>
Array<To> resampled(const Array<From>& plane, const Corners& corners, std::pair<int, int> shape,
                    int threads) {
  const auto in = view(plane);
  const Box from = box_within(corners, in);
  return produce<To>(Size(shape), [&](auto out) { resample(in, from, threads, out); });
}

}  // namespace

void bind_pixels(py::module_& module) {
  module.def("resample_photograph", [](const py::object& source, const Corners& corners,
                                       std::pair<int, int> shape, int threads) {
    const Photograph photo = photograph(source);
    const Box from = box_within(corners, photo);
    const Size size(shape);
    Array<std::uint16_t> rgb({size.height, size.width, 3});
    const View<std::uint16_t> out{rgb.mutable_data(), size.height, 3 * size.width};
    without_gil([&] { resample(photo, from, threads, out); });
    return rgb;
  });
  module.def("resample_grey", [](const py::object& source, std::array<float, 3> weights,
                                 const Corners& corners, std::pair<int, int> shape, int threads) {
    const Photograph photo = photograph(source);
    const Box from = box_within(corners, photo);
    return produce<std::uint16_t>(
        Size(shape), [&](auto out) { resample_grey(photo, weights, from, threads, out); });
  });
  module.def("resample_mask", resampled<bool, bool>);
  module.def("mask_coverage", resampled<bool, float>);
  module.def("resample_plane", resampled<float, float>);
  module.def("to_grey", [](const py::object& source, GreyWeights weights, int threads) {
    const Photograph photo = photograph(source);
    return produce<std::uint8_t>(photo, [&](auto out) { to_grey(photo, weights, threads, out); });
  });
  module.def("to_rgb", [](const py::object& source, int threads) {
    const Photograph photo = photograph(source);
    Array<std::uint8_t> rgb({photo.height, photo.width, 3});
    const View<std::uint8_t> out{rgb.mutable_data(), photo.height, 3 * photo.width};
    without_gil([&] { to_rgb(photo, threads, out); });
    return rgb;
  });
  module.def("otsu", [](const Array<std::int64_t>& histogram) {
    return otsu({histogram.data(), std::size_t(histogram.size())});
  });
}

}  // namespace rf::bindings
