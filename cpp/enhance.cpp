#include "enhance.hpp"

#include "dispatch.hpp"
#include "parallel.hpp"

namespace rf {

void finish_response(View<const std::uint8_t> equalised, Mask mask, int threads,
                     View<float> response) {
  const simd::Table& target = simd_target();
  parallel_rows(response.height, response.width, threads, [&](int first, int last) {
    target.finish_row(equalised.data ? equalised.row(first) : nullptr, mask.row(first),
                      (last - first) * response.width, response.row(first));
  });
}

}  // namespace rf
