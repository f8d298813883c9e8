// Correlation of one tile with a whole bank, by FFT.
//
// Every transform runs down columns, a vector of them at a time, so butterflies need no shuffles;
// a transposition stands between the two directions. Planes are stored as blocks of one vector's
// width. With G the transform of positive sign, correlation is G(conj G(image) * G(kernel)), so
// one routine serves both ways, and the real and imaginary parts carry two kernels at once.
//
// Memory traffic: for each pair of kernels, one pass over its spectrum and two over tile-sized
// planes; the butterflies work on one block, in the first-level cache.
#pragma once

#include "simd/vector.hpp"

namespace rf::simd {
namespace {

struct Complex {
  Floats re, im;

  // GCC moves a trivially copyable struct through the stack in halves, which stalls.
  Complex() = default;
  RF_INLINE Complex(Floats real, Floats imaginary) : re(real), im(imaginary) {}
  RF_INLINE Complex(const Complex& other) : re(other.re), im(other.im) {}
  RF_INLINE void operator=(const Complex& other) { re = other.re, im = other.im; }
};

RF_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
RF_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }

RF_INLINE Complex rotate(Complex a, float cos, float sin) {
  return {a.re * cos - a.im * sin, a.re * sin + a.im * cos};
}

struct Quartet {
  Complex at[4];
};

RF_INLINE Quartet transform4(Complex a, Complex b, Complex c, Complex d) {
  const Complex even_sum = a + c, even = a - c, odd_sum = b + d, odd = b - d;
  return {{even_sum + odd_sum,
           {even.re - odd.im, even.im + odd.re},
           even_sum - odd_sum,
           {even.re + odd.im, even.im - odd.re}}};
}

// Decimation in time. `input(i)` gives row i; the first pass does the bit reversal as it reads.
template <class Input>
RF_INLINE void transform_columns(const FourierPlan& plan, Input input, Complex* out) {
  const int size = plan.size, fourth = size / 4;
  const auto gather = [&](int first) __attribute__((always_inline)) {
    return transform4(input(first), input(first + fourth), input(first + 2 * fourth),
                      input(first + 3 * fourth));
  };
  const int done = __builtin_ctz(size) % 2 ? 8 : 4;
  for (int first = 0; first < size / done; ++first) {
    Complex* to = out + plan.reversed[first];
    const Quartet even = gather(first);
    if (done == 4) {
      RF_UNROLL
      for (int k = 0; k < 4; ++k) to[k] = even.at[k];
      continue;
    }
    constexpr float kRoot = 0.70710678118654752f;
    const Quartet odd = gather(first + size / 8);
    const Complex turned[4] = {odd.at[0],
                               rotate(odd.at[1], kRoot, kRoot),
                               {-odd.at[2].im, odd.at[2].re},
                               rotate(odd.at[3], -kRoot, kRoot)};
    RF_UNROLL
    for (int k = 0; k < 4; ++k) {
      to[k] = even.at[k] + turned[k];
      to[k + 4] = even.at[k] - turned[k];
    }
  }
  for (int span = done; span < size; span *= 4) {
    for (int j = 0; j < span; ++j) {
      const int turn = 2 * j * (fourth / span);
      const float* w = plan.twiddles;
      const float c1 = w[turn], s1 = w[turn + 1], c2 = w[2 * turn], s2 = w[2 * turn + 1],
                  c3 = w[3 * turn], s3 = w[3 * turn + 1];
      for (int first = j; first < size; first += 4 * span) {
        Complex* x = out + first;
        const Quartet result = transform4(x[0], rotate(x[2 * span], c1, s1),
                                          rotate(x[span], c2, s2), rotate(x[3 * span], c3, s3));
        RF_UNROLL
        for (int k = 0; k < 4; ++k) x[k * span] = result.at[k];
      }
    }
  }
}

// Transforms down the columns of `input(block, row)`, and leaves the first `blocks` blocks of the
// transposed result in `out`.
template <class Input>
RF_INLINE void transform_and_transpose(const FourierPlan& plan, Input input, int blocks,
                                       Complex* column, Complex* out) {
  const int size = plan.size;
  for (int block = 0; block < size / kFloats; ++block) {
    transform_columns(plan, [&](int row) { return input(block, row); }, column);
    for (int target = 0; target < blocks; ++target) {
      const Complex* from = column + target * kFloats;
      Complex* to = out + target * size + block * kFloats;
      const auto move = [&](Floats Complex::* part) __attribute__((always_inline)) {
        Floats square[kFloats];
        RF_UNROLL
        for (int i = 0; i < kFloats; ++i) square[i] = from[i].*part;
        transpose(square);
        RF_UNROLL
        for (int i = 0; i < kFloats; ++i) to[i].*part = square[i];
      };
      move(&Complex::re);
      move(&Complex::im);
    }
  }
}

// Uses three planes of scratch. `second` may be null.
void fourier_spectrum(const FourierPlan& plan, const float* first, const float* second,
                      float* spectrum, float* scratch) {
  const int size = plan.size, blocks = size / kFloats;
  Complex* halfway = reinterpret_cast<Complex*>(scratch);
  const auto input = [&](int block, int row) {
    const int at = row * size + block * kFloats;
    return Complex{load<Floats>(first + at), second ? load<Floats>(second + at) : Floats{}};
  };
  transform_and_transpose(plan, input, blocks, halfway + blocks * size, halfway);
  for (int block = 0; block < blocks; ++block) {
    transform_columns(
        plan, [&](int row) { return halfway[block * size + row]; },
        reinterpret_cast<Complex*>(spectrum) + block * size);
  }
}

void fourier_tile(const FourierPlan& plan, const Source& source, const Tile& tile, float* scratch) {
  const int size = plan.size, area = size * size, height = tile.height;
  const int blocks = (tile.width + kFloats - 1) / kFloats;
  Complex* halfway = reinterpret_cast<Complex*>(scratch);
  Complex* column = reinterpret_cast<Complex*>(scratch + 2 * area);
  float *spectrum = scratch + 3 * area, *pixels = scratch + 5 * area;
  for (int row = 0; row < size; ++row) {
    read_row(source, tile.top + row, tile.left, size, pixels + row * size);
  }
  fourier_spectrum(plan, pixels, nullptr, spectrum, scratch);

  Floats* best = reinterpret_cast<Floats*>(pixels);
  Floats* total = reinterpret_cast<Floats*>(pixels + area);
  for (int i = 0; i < blocks * height; ++i) total[i] = Floats{};
  const Complex* image = reinterpret_cast<const Complex*>(spectrum);
  const Complex* kernel = reinterpret_cast<const Complex*>(plan.spectra);
  for (int scale = 0; scale < plan.scales; ++scale) {
    for (int i = 0; i < blocks * height; ++i) best[i] = Floats{} - __builtin_inff();
    for (int pair = 0; pair < plan.pairs; ++pair) {
      const auto product = [&](int block, int row) {
        const Complex a = image[block * size + row], b = kernel[block * size + row];
        return Complex{a.re * b.re + a.im * b.im, a.re * b.im - a.im * b.re};
      };
      transform_and_transpose(plan, product, blocks, column, halfway);
      for (int block = 0; block < blocks; ++block) {
        transform_columns(plan, [&](int row) { return halfway[block * size + row]; }, column);
        Floats* kept = best + block * height;
        for (int row = 0; row < height; ++row) {
          kept[row] = larger(larger(column[row].re, column[row].im), kept[row]);
        }
      }
      kernel += area / kFloats;
    }
    for (int i = 0; i < blocks * height; ++i) total[i] += best[i];
  }

  const float unit = unit_of(source.sample) / area / plan.scales;
  for (int row = 0; row < height; ++row) {
    for (int block = 0; block < blocks; ++block) best[block] = total[block * height + row] * unit;
    __builtin_memcpy(tile.out + ptrdiff_t{tile.top + row} * source.width + tile.left, best,
                     tile.width * sizeof(float));
  }
}

}  // namespace
}  // namespace rf::simd
