#include "bindings/folders.hpp"
#include "masks/bridges.hpp"
#include "masks/components.hpp"
#include "masks/morphology.hpp"
#include "masks/overlay.hpp"
#include "masks/skeleton.hpp"
#include "masks/strokes.hpp"
#include "masks/threshold.hpp"
#include "pixels/rgb.hpp"

namespace rf::bindings {
namespace {

template <auto kTransform, class... Options>
Array<bool> transform_mask(const Array<bool>& mask, Options... options) {
  const Mask in = view(mask);
  return produce<bool>(
      in, [&](auto out) { draw(kTransform(runs_of(in), options..., in.height, in.width), out); });
}

// A mask's half-open bounding box, and how many pixels it has.
struct Extent {
  int top, left, bottom, right;
  std::int64_t area;
};

Extent extent_of(const Array<bool>& mask) {
  const Mask inside = view(mask);
  return without_gil([&] {
    const Runs runs = runs_of(inside);
    const Box box = bounds(runs);
    return Extent{box.top, box.left, box.bottom, box.right, area(runs)};
  });
}

}  // namespace

void bind_masks(py::module_& module) {
  module.def("skeletonize", transform_mask<skeletonize>);
  module.def("largest_solid", transform_mask<largest_solid>);
  module.def("dilate", transform_mask<dilate, int>);
  module.def("erode", transform_mask<erode, int>);
  module.def("without_islands", [](const Array<bool>& mask, int min_area) {
    const Mask in = view(mask);
    return produce<bool>(in, [&](auto out) { draw(without_islands(runs_of(in), min_area), out); });
  });
  module.def("find_bridges", [](const Array<float>& probability, float threshold, float faintest,
                                double max_cost, int threads) {
    const auto in = view(probability);
    const std::vector<Pixel> pixels =
        without_gil([&] { return find_bridges(in, threshold, faintest, max_cost, threads); });
    return Array<int>({int(pixels.size()), 2}, reinterpret_cast<const int*>(pixels.data()));
  });
  module.def("paint_strokes", [](const Array<bool>& mask, const Array<double>& rows, int threads) {
    const Mask in = view(mask);
    const auto table = view(rows);
    require(table.width * sizeof(double) == sizeof(Stroke), "expected six values a stroke");
    const auto is_sound = [](double value) { return std::abs(value) < 1e9; };
    require(std::all_of(table.data, table.data + table.size(), is_sound),
            "expected finite strokes");
    const std::span strokes(reinterpret_cast<const Stroke*>(table.data), table.height);
    return produce<std::uint8_t>(in, [&](auto out) { paint_strokes(in, strokes, threads, out); });
  });
  module.def("restore_map", [](const Array<float>& output, const Corners& corners,
                               const Array<bool>& field, int threads) {
    const auto in = view(output);
    const Mask inside = view(field);
    const Box box = box_within(corners, inside);
    require(in.size() > 0, "the output is empty");
    return produce<float>(inside, [&](auto out) { restore_map(in, box, inside, threads, out); });
  });
  // These two work in place, so a converted copy of the map would lose the result.
  module.def(
      "sigmoid",
      [](Array<float> logits, int threads) {
        const auto map = writable(logits);
        without_gil([&] { sigmoid(map, threads); });
      },
      py::arg("logits").noconvert(), py::arg("threads"));
  module.def(
      "threshold_map",
      [](Array<float> probability, float threshold, int min_area, int threads) {
        const auto map = writable(probability);
        return produce<bool>(
            map, [&](auto out) { threshold_map(map, threshold, min_area, threads, out); });
      },
      py::arg("probability").noconvert(), py::arg("threshold"), py::arg("min_area"),
      py::arg("threads"));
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
  py::class_<Extent>(module, "Extent")
      .def_readonly("top", &Extent::top)
      .def_readonly("left", &Extent::left)
      .def_readonly("bottom", &Extent::bottom)
      .def_readonly("right", &Extent::right)
      .def_readonly("area", &Extent::area);
  module.def("extent", extent_of);
}

}  // namespace rf::bindings
