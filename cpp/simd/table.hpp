// What passes between the core and the per-target code. Plain structs only: a template or an
// inline function shared with other files would let the linker keep its AVX-512 copy for all.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace rf::simd {

enum class Sample { kUint8, kUint16, kFloat32 };

// A contiguous image with its mirrored border. Padded coordinates are the image's plus `radius`.
struct Source {
  const void* pixels;
  Sample sample;
  int width, radius;
  const int* rows;     // padded row -> image row
  const int* columns;  // padded column -> image column
  float fixed_one;     // what 1.0 becomes where floats are summed as integers
};

// A rectangle of output, in image coordinates. `out` is the image's first pixel.
struct Tile {
  int top, left, height, width;
  float* out;
};

// A strip of the two-level path is an even number of vectors wide, which it keeps in registers.
constexpr int kMaxStripVectors = 8;

// The line detector takes this many vectors of a row at a time.
constexpr int kLineVectors = 4;

// Terms are prefetched this far ahead, so a program holds this many more, all zero.
constexpr int kLookAhead = 6;

struct PartialSum {
  int32_t destination, first, second;  // offsets in the window
  int extra_vectors;                   // beyond the strip's own
  bool subtract;
};

// Takes the next `added + subtracted` terms. For a trench, the response is
// support_weight * sum(support) + trench_weight * sum(trench).
struct RegionSum {
  int added, subtracted;
  float support_weight, trench_weight;
  bool continues;  // a long edge of a running sum comes in pieces, and the next one follows
};

struct TwoLevelProgram {
  int scales, angles;
  bool long_lanes;       // 32-bit lanes, not 16
  bool realigns;         // loads whole cache lines and shifts them, for 64 bytes of 16-bit lanes
  int running_trenches;  // this many follow from the row above, as the support does; others nest
  int input;             // where a row of pixels is written; in lanes, as are all offsets
  int input_margin;      // how many more than the strip's own
  int stride;            // the window slides this far at each row
  const PartialSum* partials;
  int partial_count;
  const int32_t* terms;      // offsets in the window
  const RegionSum* regions;  // for each angle: the support, then the trenches from the narrowest
};

// All are 64-byte aligned. The window and `running` start at zero.
struct TwoLevelScratch {
  void* window;      // with room to slide past every row that the tile reads
  int32_t* running;  // a strip row for each running sum
  float* best;       // a strip row for each scale
};

struct FourierPlan {
  int size;                 // of the square transform, a power of two from 32
  const float* twiddles;    // cos, sin of 2 pi i / size
  const int32_t* reversed;  // bit reversal
  int scales, pairs;        // two angles share one complex transform
  const float* spectra;     // scales * pairs of 2 * size^2 floats
};

// Floats of scratch, in units of size^2.
constexpr int kFourierScratchPlanes = 7;

struct FrangiScale {
  int radius;
  const float* taps;           // smoothing, slope and curvature for each distance from 0
  float blob_gain, norm_gain;  // 1 / (2 beta^2) and 1 / (2 gamma^2)
};

// Floats that `frangi_row` may touch past the end of each row, its three of scratch included.
constexpr int kFrangiSlack = 32;

// A weighted sum of rows that follow each other. A sample counts as min(sample, top) * unit.
struct RowBlend {
  const void* first;
  Sample sample;
  ptrdiff_t stride;  // in bytes
  const float* weights;
  int count;
  int top;  // neither applies to floats
  float unit;
};

// As many rows as a vector has floats, to resample along their length. Each block of that many
// columns is transposed in place, which makes a column of it a vector.
struct RowGroup {
  float* rows;
  ptrdiff_t pitch;
  // For each block of new columns, each tap and each column: where the old column's vector lies.
  const int32_t* offsets;
  const float* weights;
  const int32_t* blocks_read;  // for each block of new columns, how many old blocks it reaches
  int tap_count, new_blocks;
  float* out;
  ptrdiff_t out_pitch;
};

// How a convolution's output moves over its input.
enum class Step { kSame, kHalving, kDoubling };

// Channels come in groups of four bytes, and each group of a row is a plane of its own.
constexpr int kGroupChannels = 4;
constexpr int kBlockPixels = 16;  // a row is computed in whole blocks

// One row of an 8-bit convolution. Offsets and pitches count groups.
struct ConvolutionRow {
  const uint32_t* source;  // column 0, in the first row that is read
  const int32_t* taps;     // from there, for each group of weights
  int tap_count;
  Step step;
  int groups;              // of the output
  const int32_t* weights;  // for each group and tap: four channels' four weights
  const float *scale, *offset, *residual_scale;  // for each channel
  const uint32_t* residual;                      // or null
  uint32_t* out;  // null for the last layer, which gives `logits`, a plane for each channel
  float* logits;
  ptrdiff_t pitch;  // between the planes of those three
  int begin, end;
};

struct Table {
  const char* name;
  int vector_bytes;
  void (*two_level_strip)(const TwoLevelProgram&, const Source&, const Tile&,
                          const TwoLevelScratch&);
  // The spectrum of first + i second, each size by size.
  void (*fourier_spectrum)(const FourierPlan&, const float* first, const float* second,
                           float* spectrum, float* scratch);
  void (*fourier_tile)(const FourierPlan&, const Source&, const Tile&, float* scratch);
  void (*grey_row)(const uint8_t* rgb, const uint32_t* weights, int count, uint8_t* out);
  // Bilinear blend of the four bytes in each of `corners`: top left, top right, bottom left, ...
  void (*blend_row)(const uint32_t* corners, const float* across, float down, int count,
                    uint8_t* out);
  void (*clear_outside_row)(const uint8_t* mask, int count, float* values);
  // grey / 255 - response, clipped to 0-1, inside the mask; 0 outside.
  void (*subtract_response_row)(const uint8_t* grey, const uint8_t* mask, int count,
                                float* response);
  // A padded row in 0-1 units, times `sign`.
  void (*read_units)(const Source&, int row, int first, int count, float sign, float* out);
  // Raises `best` to the vesselness of the row at `centre`, which has a margin of the radius.
  void (*frangi_row)(const FrangiScale&, const float* centre, ptrdiff_t stride, int count,
                     float* scratch, float* best);
  // The first of `angles` lines, each `length` offsets, with the largest sum. Reads whole strips.
  void (*brightest_line_row)(const uint16_t* centre, const int32_t* offsets, int angles, int length,
                             int count, uint16_t* direction);
  // Along each pixel's own line, the sum and the count of the pixels that share its direction.
  // Reads and writes whole vectors.
  void (*continual_line_row)(const uint16_t* centre, const uint16_t* direction,
                             const int32_t* offsets, int length, int count, uint16_t* sums,
                             uint16_t* counts);
  // The second paper's field of view, from interleaved levels: bright enough, or colourful enough.
  void (*lit_row)(const uint16_t* rgb, int count, uint8_t* out);
  // The largest, or the smallest, of three rows at each pixel.
  void (*extreme_of_three)(Sample, bool largest, const void* const* rows, int count, void* out);
  // Rounds 0-1 units to 8 bits; false if that changed any by more than a float's own rounding.
  bool (*exact_bytes_row)(const float* units, int count, uint8_t* out);
  // These three fuse no sum, so all targets give the same bits.
  void (*blend_rows)(const RowBlend&, int length, float* out);
  void (*resample_columns)(const RowGroup&);
  void (*mix_colours_row)(const float* rgb, const float* weights, int count, float* out);
  void (*round_to_levels)(const float* values, int count, uint16_t* out);
  // `values` kept to 0-1 inside the mask, and 0 outside.
  void (*clip_inside_row)(const float* values, const uint8_t* mask, int count, float* out);
  void (*sigmoid_row)(int count, float* values);
  void (*above_row)(const float* values, float threshold, int count, uint8_t* out);
  // Sets a byte of each of `out`, which starts clear, to value * gain + zero within 0-255.
  void (*quantise_row)(const float* values, float gain, float zero, int shift, int count,
                       uint32_t* out);
  // Null where the target has no such instructions. Both give the same bits.
  void (*convolve_row)(const ConvolutionRow&);
  void (*convolve_row_vnni)(const ConvolutionRow&);
};

extern const Table baseline, avx2, avx512, emulated512;

}  // namespace rf::simd
