// Runs a two-level program (see two_level_plan.hpp) down one strip.
//
// Memory traffic: each input pixel is read once a strip and each output written once. All other
// loads hit the window, which holds only the live rows of the input and of the partial sums.
#pragma once

#include "simd/vector.hpp"

#ifdef __AVX512BW__
#include <immintrin.h>
#endif

namespace rf::simd {
namespace {

// The terms that a row has yet to add.
template <class Lane>
struct Terms {
  const Lane* window;
  const int32_t* offset;
  bool realigns;
};

#ifdef __AVX512BW__
constexpr struct Counting {
  constexpr Counting() {
    for (int i = 0; i < 64; ++i) at[i] = i;
  }
  alignas(64) uint16_t at[64];
} kCounting;
#endif

// Sums wrap around in their lanes; the plan guarantees that each finished one fits.
template <class Lane, class Vector, bool kLargeTrench, int kStripVectors>
struct TwoLevelStrip {
  static constexpr int kLanes = kBytes / sizeof(Lane);
  static constexpr int kWidth = kStripVectors * kLanes;
  // 16-bit lanes widen into even and odd pixels, which needs no shuffle until the row is written.
  static constexpr int kParts = 4 / sizeof(Lane);
  static constexpr int kWide = kStripVectors * kParts;

  template <bool kSigned>
  static RF_INLINE Ints widen(const Vector* sums, int index) {
    const Longs bits = (Longs)sums[index / kParts];
    if constexpr (kParts == 1) return (Ints)bits;
    if constexpr (kSigned) return (Ints)(index % 2 ? bits : bits << 16) >> 16;
    return (Ints)(index % 2 ? bits >> 16 : bits & 0xffff);
  }

  template <int kStride>
  static RF_INLINE void prefetch(const Lane* term) {
    // The other windows stay in the first-level cache.
    if constexpr (kLargeTrench || kBytes == 64) {
      RF_UNROLL
      for (int i = 0; i <= kWidth; i += kStride / sizeof(Lane)) __builtin_prefetch(term + i);
    }
  }

  static RF_INLINE void accumulate(const RegionSum& region, Terms<Lane>& terms, Vector* sums) {
    const auto take = [&](int count, auto combine) __attribute__((always_inline)) {
      const int32_t* end = terms.offset + count;
#ifdef __AVX512BW__
      if constexpr (kParts == 2) {
        for (; terms.realigns && terms.offset != end; ++terms.offset) {
          prefetch<128>(terms.window + terms.offset[kLookAhead]);
          const Lane* line = terms.window + (*terms.offset & -kLanes);
          const __m512i lanes = load<__m512i>(kCounting.at + (*terms.offset & (kLanes - 1)));
          __m512i first = load<__m512i>(line);
          RF_UNROLL
          for (int v = 0; v < kStripVectors; ++v) {
            __m512i second = load<__m512i>(line + (v + 1) * kLanes);
            asm("" : "+v"(second));  // or GCC loads each line twice
            combine(sums[v], Vector(_mm512_permutex2var_epi16(first, lanes, second)));
            first = second;
          }
        }
      }
#endif
      for (; terms.offset != end; ++terms.offset) {
        prefetch<64>(terms.window + terms.offset[kLookAhead]);
        const Lane* term = terms.window + *terms.offset;
        RF_UNROLL
        for (int v = 0; v < kStripVectors; ++v) combine(sums[v], load<Vector>(term + v * kLanes));
      }
    };
    take(region.added, [](Vector& sum, Vector term) { sum += term; });
    take(region.subtracted, [](Vector& sum, Vector term) { sum -= term; });
  }

  // Adds the change from the row above to a running sum. Leaves `region` on its last piece.
  static RF_INLINE void advance(const RegionSum*& region, Terms<Lane>& terms, Ints*& running,
                                Floats* total) {
    for (; __builtin_expect(region->continues, 0); ++region) {
      Vector piece[kStripVectors] = {};
      accumulate(*region, terms, piece);
      RF_UNROLL
      for (int w = 0; w < kWide; ++w) running[w] += widen<true>(piece, w);
    }
    Vector change[kStripVectors] = {};
    accumulate(*region, terms, change);
    RF_UNROLL
    for (int w = 0; w < kWide; ++w) total[w] = to_floats(running[w] += widen<true>(change, w));
    running += kWide;
  }

  static RF_INLINE void write_partials(const TwoLevelProgram& program, Lane* window) {
    const PartialSum* end = program.partials + program.partial_count;
    for (const PartialSum* partial = program.partials; partial != end; ++partial) {
      Lane* out = window + partial->destination;
      const Lane *a = window + partial->first, *b = window + partial->second;
      if (partial + 2 < end) prefetch<64>(window + partial[2].second);
      const auto write = [&, lanes = kWidth + partial->extra_vectors * kLanes](auto combine) {
        const auto step = [&](int i) {
          store(out + i, combine(load<Vector>(a + i), load<Vector>(b + i)));
        };
        RF_UNROLL
        for (int i = 0; i < kWidth; i += kLanes) step(i);
        for (int i = kWidth; i < lanes; i += kLanes) step(i);
      };
      if (partial->subtract) {
        write([](Vector x, Vector y) { return x - y; });
      } else {
        write([](Vector x, Vector y) { return x + y; });
      }
    }
  }

  // Above the tile only the running sums matter.
  static void warm_up(const TwoLevelProgram& program, const Lane* window, Ints* running) {
    Terms<Lane> terms{window, program.terms, program.realigns};
    const RegionSum* region = program.regions;
    for (int angle = 0; angle < program.angles; ++angle) {
      for (int index = 0; index <= program.scales; ++index) {
        Floats unused[kWide];
        if (index <= program.running_trenches) {
          advance(region, terms, running, unused);
        } else {
          terms.offset += region->added + region->subtracted;
        }
        ++region;
      }
    }
  }

  static __attribute__((noinline)) void respond(const TwoLevelProgram& program, const Lane* window,
                                                Ints* running, Floats* first_best) {
    Terms<Lane> terms{window, program.terms, program.realigns};
    const RegionSum* region = program.regions;
    const int angles = program.angles;
    Floats* const last_best = first_best + program.scales * kWide;
    for (int angle = 0; angle < angles; ++angle) {
      Floats support[kWide];
      advance(region, terms, running, support);
      ++region;
      const auto keep_best = [&](Floats* best, auto trench) __attribute__((always_inline)) {
        const float support_weight = region->support_weight, trench_weight = region->trench_weight;
        RF_UNROLL
        for (int w = 0; w < kWide; ++w) {
          best[w] = larger(trench(w) * trench_weight + support[w] * support_weight, best[w]);
        }
        ++region;
      };
      if constexpr (kLargeTrench) {
        Floats trench[kWide];
        Floats* best = first_best;
        do {
          advance(region, terms, running, trench);
          keep_best(best, [&](int w) { return trench[w]; });
        } while ((best += kWide) != first_best + program.running_trenches * kWide);
        for (; best != last_best; best += kWide) {
          Vector gained[kStripVectors] = {};
          accumulate(*region, terms, gained);
          keep_best(best, [&](int w) { return trench[w] += to_floats(widen<false>(gained, w)); });
        }
      } else {
        Vector trench[kStripVectors] = {};
        for (Floats* best = first_best; best != last_best; best += kWide) {
          accumulate(*region, terms, trench);
          keep_best(best, [&](int w) { return to_floats(widen<false>(trench, w)); });
        }
      }
    }
  }

  // Writes the mean over scales, and leaves `best` ready for the next row.
  static RF_INLINE void write_row(Floats* best, int scales, float unit, int count, float* out) {
    Floats total[kWide] = {};
    for (int scale = 0; scale < scales; ++scale) {
      RF_UNROLL
      for (int w = 0; w < kWide; ++w) {
        total[w] += best[w];
        best[w] = Floats{} - __builtin_inff();
      }
      best += kWide;
    }
    float short_row[kWidth];
    float* to = count == kWidth ? out : short_row;
    RF_UNROLL
    for (int w = 0; w < kWide; w += 2) {
      const Floats a = total[w] * unit, b = total[w + 1] * unit;
      store(to + w * kFloats, kParts == 2 ? zip<0>(a, b) : a);
      store(to + (w + 1) * kFloats, kParts == 2 ? zip<1>(a, b) : b);
    }
    if (count != kWidth) __builtin_memcpy(out, short_row, count * sizeof(float));
  }

  static void run(const TwoLevelProgram& program, const Source& source, const Tile& tile,
                  const TwoLevelScratch& scratch) {
    Lane* window = static_cast<Lane*>(scratch.window);
    Ints* running = reinterpret_cast<Ints*>(scratch.running);
    Floats* best = reinterpret_cast<Floats*>(scratch.best);
    for (int w = 0; w < program.scales * kWide; ++w) best[w] = Floats{} - __builtin_inff();
    const int lead = 2 * source.radius, input_width = kWidth + program.input_margin;
    const float unit = unit_of(source.sample) / source.fixed_one / program.scales;

    // The input runs a row ahead: a misaligned load of freshly stored lanes would stall.
    read_row(source, tile.top, tile.left, input_width, window + program.input);
    for (int row = 0; row < lead + tile.height; ++row) {
      write_partials(program, window);
      read_row(source, tile.top + row + 1, tile.left, input_width,
               window + program.input + program.stride);
      if (row < lead) {
        warm_up(program, window, running);
      } else {
        float* out = tile.out + ptrdiff_t{tile.top + row - lead} * source.width + tile.left;
        for (int i = 0; i < tile.width; i += 16) __builtin_prefetch(out + i, 1);
        respond(program, window, running, best);
        write_row(best, program.scales, unit, tile.width, out);
      }
      window += program.stride;
    }
  }
};

// The narrowest form that covers the tile.
template <class Lane, class Vector, int kVectors = 2>
void run_strip(const TwoLevelProgram& program, const Source& source, const Tile& tile,
               const TwoLevelScratch& scratch) {
  if constexpr (kVectors < kMaxStripVectors) {
    if (tile.width * sizeof(Lane) > kVectors * kBytes) {
      return run_strip<Lane, Vector, kVectors + 2>(program, source, tile, scratch);
    }
  }
  const auto run = program.running_trenches ? TwoLevelStrip<Lane, Vector, true, kVectors>::run
                                            : TwoLevelStrip<Lane, Vector, false, kVectors>::run;
  run(program, source, tile, scratch);
}

void two_level_strip(const TwoLevelProgram& program, const Source& source, const Tile& tile,
                     const TwoLevelScratch& scratch) {
  const auto run = program.long_lanes ? run_strip<uint32_t, Longs> : run_strip<uint16_t, Shorts>;
  run(program, source, tile, scratch);
}

}  // namespace
}  // namespace rf::simd
