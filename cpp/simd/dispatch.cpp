#include "simd/dispatch.hpp"

#include <atomic>
#include <stdexcept>

namespace rf {
namespace {

std::vector<const simd::Table*> usable_tables() {
  std::vector<const simd::Table*> tables;
#ifdef RF_HAS_AVX2
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    tables.push_back(&simd::avx512);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    tables.push_back(&simd::avx2);
  }
#endif
  tables.push_back(&simd::baseline);
#ifdef RF_HAS_EMULATED512
  tables.push_back(&simd::emulated512);
#endif
  return tables;
}

std::atomic<const simd::Table*> chosen = usable_tables().front();

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const simd::Table* table : usable_tables()) names.push_back(table->name);
  return names;
}

const simd::Table& simd_target() { return *chosen; }

ConvolveRow convolve_row() {
  const simd::Table& target = simd_target();
#ifdef RF_HAS_AVX512
  if (target.convolve_row_vnni && __builtin_cpu_supports("avx512vnni"))
    return target.convolve_row_vnni;
#endif
  return target.convolve_row;
}

bool shifts_lanes_quickly() {
#ifdef RF_HAS_AVX512
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

void set_simd_target(const std::string& name) {
  std::string known;
  for (const simd::Table* table : usable_tables()) {
    if (name == table->name) {
      chosen = table;
      return;
    }
    known += (known.empty() ? "" : ", ") + std::string(table->name);
  }
  throw std::invalid_argument("RETINA_FILTERS_SIMD must be one of " + known +
                              " on this machine; got '" + name + "'");
}

}  // namespace rf
