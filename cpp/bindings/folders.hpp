// One function for each folder of the core, defined in the file of that name.
#pragma once

#include "bindings/arrays.hpp"

namespace rf::bindings {

void bind_base(py::module_& module);
void bind_simd(py::module_& module);
void bind_pixels(py::module_& module);
void bind_masks(py::module_& module);
void bind_bank(py::module_& module);
void bind_filters(py::module_& module);
void bind_network(py::module_& module);
void bind_fov(py::module_& module);
void bind_vessels(py::module_& module);
void bind_scoring(py::module_& module);

}  // namespace rf::bindings
