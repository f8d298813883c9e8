#include "bindings/arrays.hpp"
#include "contrast.hpp"
#include "overlay.hpp"
#include "resample.hpp"

namespace rf::bindings {
namespace {

using Corners = std::array<int, 4>;  // top, left, bottom, right

struct Size {
  Size(std::pair<int, int> size) : height(size.first), width(size.second) {
    require(height > 0 && width > 0, "expected a positive size");
  }

  int height, width;
};

template <class Shape>
Box box_within(const Corners& corners, const Shape& shape) {
  const Box box{corners[0], corners[1], corners[2], corners[3]};
  require(box.top >= 0 && box.left >= 0 && box.height() > 0 && box.width() > 0 &&
              box.bottom <= shape.height && box.right <= shape.width,
          "the box is empty or leaves the frame");
  return box;
}

View<const std::uint16_t> interleaved(const Array<std::uint16_t>& rgb) {
  require(rgb.ndim() == 3 && rgb.shape(2) == 3, "expected (H, W, 3)");
  return {rgb.data(), int(rgb.shape(0)), 3 * int(rgb.shape(1))};
}

}  // namespace

void bind_prepare(py::module_& module) {
  using py::arg;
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
  module.def("resample_mask", [](const Array<bool>& mask, const Corners& corners,
                                 std::pair<int, int> shape, int threads) {
    const Mask in = view(mask);
    const Box from = box_within(corners, in);
    return produce<bool>(Size(shape), [&](auto out) { resample(in, from, threads, out); });
  });
  module.def(
      "resample_plane",
      [](const Array<float>& plane, const Corners& source, Array<float> target,
         const Corners& destination, int threads) {
        const auto in = view(plane);
        const auto out = writable(target);
        const Box from = box_within(source, in), to = box_within(destination, out);
        without_gil([&] { resample(in, from, threads, out, to); });
      },
      arg("plane"), arg("source"), arg("target").noconvert(), arg("destination"), arg("threads"));
  module.def("overlay", [](const py::object& source, const Array<bool>& mask,
                           std::array<std::uint8_t, 3> colour, int threads) {
    const Photograph photo = photograph(source);
    const Mask marks = view_like(mask, photo);
    Array<std::uint8_t> rgb({photo.height, photo.width, 3});
    const View<std::uint8_t> out{rgb.mutable_data(), photo.height, 3 * photo.width};
    without_gil([&] {
      to_rgb(photo, threads, out);
      paint_mask(marks, colour, out);
    });
    return rgb;
  });
  module.def("log_contrast",
             [](const Array<std::uint16_t>& rgb, const Array<bool>& mask, int threads) {
               const auto in = interleaved(rgb);
               const Mask inside = view_like(mask, Size({in.height, in.width / 3}));
               Array<float> planes({3, inside.height, inside.width});
               const View<float> out{planes.mutable_data(), 3 * inside.height, inside.width};
               without_gil([&] { log_contrast(in, inside, threads, out); });
               return planes;
             });
}

}  // namespace rf::bindings
