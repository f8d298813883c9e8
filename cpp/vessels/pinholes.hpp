#pragma once

#include "masks/runs.hpp"

namespace rf {

// Fills the holes that lie within one vessel, as noise and the light reflex leave them: those that
// are tiny for a field of this diameter, or small beside the walls around them. `mask` holds `runs`
// and is changed; the filled runs are returned.
Runs fill_pinholes(View<std::uint8_t> mask, const Runs& runs, double diameter);

}  // namespace rf
