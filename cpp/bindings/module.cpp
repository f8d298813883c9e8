#include "bindings/arrays.hpp"
#include "dispatch.hpp"
#include "parallel.hpp"

PYBIND11_MODULE(_core, module) {
  module.def("simd_targets", rf::simd_targets);
  module.def("simd_target", [] { return rf::simd_target().name; });
  module.def("set_simd_target", rf::set_simd_target);
  module.def("has_openmp", rf::has_openmp);
  module.def("max_threads", rf::max_threads);
  module.def("is_forked", rf::is_forked);
  module.attr("COMPILER") = __VERSION__;
  rf::bindings::bind_bank(module);
  rf::bindings::bind_classical(module);
  rf::bindings::bind_enhance(module);
  rf::bindings::bind_masks(module);
  rf::bindings::bind_prepare(module);
}
