// Vectors of VEC_BYTES, on which C's operators work lane by lane. An instruction set's header includes this.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t vu8 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(VEC_BYTES)));
typedef int16_t vi16 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(VEC_BYTES)));
typedef float vf32 __attribute__((vector_size(VEC_BYTES)));
typedef double vf64 __attribute__((vector_size(VEC_BYTES)));

// INLINE is C's template: a function that is inlined wherever it is called is specialised for its constant
// arguments. UNROLLED_FOR is for loops of constant length, so that the arrays that they index can live in
// registers. Neither changes a result, and with sanitizers they would take many minutes to compile.
#if defined(SIMD_PLAIN_CODE) || !defined(__OPTIMIZE__)
#define INLINE static inline
#define UNROLLED_FOR for
#elif defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("clang loop unroll(full)") for
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("GCC unroll 64") for
#endif
