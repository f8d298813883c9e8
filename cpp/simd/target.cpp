// Compiled once for each instruction set. The table is its only symbol.
#include "simd/convolution.hpp"
#include "simd/fourier.hpp"
#include "simd/frangi.hpp"
#include "simd/line_detector.hpp"
#include "simd/opening.hpp"
#include "simd/pointwise.hpp"
#include "simd/resample.hpp"
#include "simd/two_level.hpp"

#define RF_QUOTE(name) #name
#define RF_NAME(name) RF_QUOTE(name)

namespace rf::simd {

const Table RF_TARGET = {
    .name = RF_NAME(RF_TARGET),
    .vector_bytes = kBytes,
    .two_level_strip = two_level_strip,
    .fourier_spectrum = fourier_spectrum,
    .fourier_tile = fourier_tile,
    .grey_row = grey_row,
    .blend_row = blend_row,
    .clear_outside_row = clear_outside_row,
    .subtract_response_row = subtract_response_row,
    .read_units = read_units,
    .frangi_row = frangi_row,
    .brightest_line_row = brightest_line_row,
    .continual_line_row = continual_line_row,
    .lit_row = lit_row,
    .extreme_of_three = extreme_of_three,
    .exact_bytes_row = exact_bytes_row,
    .blend_rows = blend_rows,
    .resample_columns = resample_columns,
    .mix_colours_row = mix_colours_row,
    .round_to_levels = round_to_levels,
    .clip_inside_row = clip_inside_row,
    .sigmoid_row = sigmoid_row,
    .above_row = above_row,
    .quantise_row = quantise_row,
    .convolve_row = kConvolveRow,
    .convolve_row_vnni = kConvolveRowVnni,
};

}  // namespace rf::simd
