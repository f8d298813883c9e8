#include "bindings/folders.hpp"
#include "simd/dispatch.hpp"

namespace rf::bindings {

void bind_simd(py::module_& module) {
  module.def("simd_targets", simd_targets);
  module.def("simd_target", [] { return simd_target().name; });
  module.def("set_simd_target", set_simd_target);
}

}  // namespace rf::bindings
