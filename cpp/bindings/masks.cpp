#include "bindings/arrays.hpp"
#include "cal.hpp"
#include "centreline.hpp"
#include "confusion.hpp"
#include "morphology.hpp"
#include "skeleton.hpp"
#include "threshold.hpp"

namespace rf::bindings {
namespace {

template <auto kTransform, class... Options>
Array<bool> transform_mask(const Array<bool>& mask, Options... options) {
  const Mask in = view(mask);
  return produce<bool>(
      in, [&](auto out) { draw(kTransform(runs_of(in), options..., in.height, in.width), out); });
}

// A row of BranchShape for each segment; the links' length; junctions; end points.
py::tuple measure_vessels(const Array<bool>& vessels) {
  const Mask mask = view(vessels);
  std::vector<BranchShape> shapes;
  double links = 0;
  const VesselGraph graph = without_gil([&] {
    VesselGraph traced = trace_vessels(mask);
    for (const Branch& branch : traced.branches) {
      const BranchShape shape = measure_branch(mask, branch);
      branch.is_link ? void(links += shape.length) : shapes.push_back(shape);
    }
    return traced;
  });
  Array<double> rows({shapes.size(), sizeof(BranchShape) / sizeof(double)});
  std::ranges::copy(shapes, reinterpret_cast<BranchShape*>(rows.mutable_data()));
  return py::make_tuple(rows, links, graph.junctions, graph.end_points);
}

}  // namespace

void bind_masks(py::module_& module) {
  module.def("skeletonize", transform_mask<skeletonize>);
  module.def("measure_vessels", measure_vessels);
  module.def("dilate", transform_mask<dilate, int>);
  module.def("erode", transform_mask<erode, int>);
  module.def("without_islands", [](const Array<bool>& mask, int least) {
    const Mask in = view(mask);
    return produce<bool>(in, [&](auto out) { draw(without_islands(runs_of(in), least), out); });
  });
  module.def("otsu", [](const Array<std::int64_t>& histogram) {
    return otsu({histogram.data(), std::size_t(histogram.size())});
  });
  module.def("cal", [](const Array<bool>& prediction, const Array<bool>& truth,
                       const std::optional<Array<bool>>& region, int threads) {
    const Mask wanted = view(truth), found = view_like(prediction, wanted);
    const Mask inside = view_like(region, wanted);
    const Cal scores = without_gil([&] { return cal(found, wanted, inside, threads); });
    return std::tuple(scores.connectivity, scores.area, scores.length, scores.cl_dice);
  });
  module.def("confusion", [](const Array<bool>& prediction, const Array<bool>& truth,
                             const Array<bool>& region) {
    const Mask inside = view(region);
    const Mask found = view_like(prediction, inside), wanted = view_like(truth, inside);
    const auto [hits, alarms, misses, rest] =
        without_gil([&] { return confusion(found, wanted, inside); });
    return std::tuple(hits, alarms, misses, rest);
  });
  module.def("bounds", [](const Array<bool>& mask) {
    const Mask inside = view(mask);
    const auto [box, pixels] = without_gil([&] {
      const Runs runs = runs_of(inside);
      return std::pair(bounds(runs), area(runs));
    });
    return std::tuple(box.top, box.left, box.bottom, box.right, pixels);
  });
}

}  // namespace rf::bindings
