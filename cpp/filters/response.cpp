#include "filters/response.hpp"

#include "base/parallel.hpp"
#include "simd/dispatch.hpp"

namespace rf {

void clear_outside(View<float> plane, Mask mask, int threads) {
  const simd::Table& target = simd_target();
  parallel_rows(plane.height, plane.width, threads, [&](int first, int last) {
    target.clear_outside_row(mask.row(first), (last - first) * plane.width, plane.row(first));
  });
}

void subtract_response(View<float> response, View<const std::uint8_t> equalised, Mask mask,
                       int threads) {
  const simd::Table& target = simd_target();
  parallel_rows(response.height, response.width, threads, [&](int first, int last) {
    target.subtract_response_row(equalised.row(first), mask.row(first),
                                 (last - first) * response.width, response.row(first));
  });
}

}  // namespace rf
