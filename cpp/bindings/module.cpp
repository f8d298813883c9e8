#include "bindings/folders.hpp"

PYBIND11_MODULE(_core, module) {
  rf::bindings::bind_base(module);
  rf::bindings::bind_simd(module);
  rf::bindings::bind_pixels(module);
  rf::bindings::bind_masks(module);
  rf::bindings::bind_bank(module);
  rf::bindings::bind_filters(module);
  rf::bindings::bind_network(module);
  rf::bindings::bind_fov(module);
  rf::bindings::bind_vessels(module);
  rf::bindings::bind_scoring(module);
}
