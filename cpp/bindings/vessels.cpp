#include "bindings/folders.hpp"
#include "vessels/centreline.hpp"

namespace rf::bindings {
namespace {

// A row of BranchShape for each segment; the links' length; junctions; end points.
py::tuple measure_vessels(const Array<bool>& vessels) {
  const Mask mask = view(vessels);
  std::vector<BranchShape> shapes;
  double links = 0;
  const VesselGraph graph = without_gil([&] {
    VesselGraph traced = trace_vessels(mask);
    for (const Branch& branch : traced.branches) {
      const BranchShape shape = measure_branch(mask, branch);
      if (branch.is_link) {
        links += shape.length;
      } else {
        shapes.push_back(shape);
      }
    }
    return traced;
  });
  Array<double> rows({shapes.size(), sizeof(BranchShape) / sizeof(double)});
  std::ranges::copy(shapes, reinterpret_cast<BranchShape*>(rows.mutable_data()));
  return py::make_tuple(rows, links, graph.junctions, graph.end_points);
}

}  // namespace

void bind_vessels(py::module_& module) { module.def("measure_vessels", measure_vessels); }

}  // namespace rf::bindings
