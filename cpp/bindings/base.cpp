#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "bindings/folders.hpp"

namespace rf::bindings {

void bind_base(py::module_& module) {
  module.attr("COMPILER") = __VERSION__;
  module.attr("FLOAT_OVERSHOOT") = kFloatOvershoot;
  module.attr("MAX_KERNELS") = kMaxKernels;
  module.attr("MAX_KERNEL_SIDE") = kMaxKernelSide;
  module.def("has_openmp", has_openmp);
  module.def("max_threads", max_threads);
  module.def("is_forked", is_forked);
}

}  // namespace rf::bindings
