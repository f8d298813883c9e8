#include "fov/fov.hpp"
#include "bindings/folders.hpp"

namespace rf::bindings {
namespace {

template <Fov (*kDetect)(const Photograph&, int)>
py::tuple find_fov(const py::object& source, int threads) {
  constexpr const char* kStatusNames[] = {"ok", "no_border", "doubtful"};
  const Photograph photo = photograph(source);
  auto mask = allocate_like<bool>(photo);
  const auto out = writable(mask);
  const Fov fov = without_gil([&] {
    Fov found = kDetect(photo, threads);
    draw(found.inside, out, threads);
    return found;
  });
  return py::make_tuple(mask, std::pair(fov.center_y, fov.center_x), fov.radius,
                        kStatusNames[int(fov.status)]);
}

}  // namespace

void bind_fov(py::module_& module) {
  module.def("detect_fov", find_fov<detect_fov>);
  module.def("detect_fov_by_log", find_fov<detect_fov_by_log>);
  module.def("detect_fov_by_color", find_fov<detect_fov_by_color>);
  module.def("centre_and_radius", [](const Array<bool>& mask) {
    const Mask inside = view(mask);
    const Fov fov = without_gil([&] { return fov_from_runs(runs_of(inside), FovStatus::kOk); });
    return std::pair(std::pair(fov.center_y, fov.center_x), fov.radius);
  });
}

}  // namespace rf::bindings
