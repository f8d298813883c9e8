#include "bindings/arrays.hpp"
#include "morphology.hpp"
#include "threshold.hpp"

namespace rf::bindings {

void bind_masks(py::module_& module) {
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
