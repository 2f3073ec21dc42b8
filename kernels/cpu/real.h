// The element type of the matrix sources, which are compiled once for each REAL_BITS: 32 and 64.
#pragma once

#include "cpu/planners.h"

#if REAL_BITS == 32
typedef float real;
typedef vf32 vreal;
#define PER_TYPE(name) name##_f32
#define PER_ISA_AND_TYPE(name) PER_ISA(name##_f32)
#else
typedef double real;
typedef vf64 vreal;
#define PER_TYPE(name) name##_f64
#define PER_ISA_AND_TYPE(name) PER_ISA(name##_f64)
#endif

enum {
  LANES = VEC_BYTES / sizeof(real),
  BLOCK_LANES = 16 / sizeof(real),
  LINE_LANES = CACHE_LINE / sizeof(real)
};

INLINE vreal fma_real(vreal a, vreal b, vreal c) {
  return PER_TYPE(fma)(a, b, c);
}

INLINE vreal splat_real(real value) {
  return value - (vreal){0};
}

// Only the first `count` lanes, which may be all.
INLINE vreal load_reals(const real *address, int count) {
  return (vreal)(__builtin_constant_p(count) && count == LANES
                     ? load(address)
                     : load_first(address, count * (int)sizeof(real)));
}

INLINE void store_reals(real *address, vreal value, int count) {
  if (count == LANES)
    store(address, (vu8)value);
  else
    store_first(address, (vu8)value, count * (int)sizeof(real));
}
