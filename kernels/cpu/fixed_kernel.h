// A small filter2d kernel in 16-bit fixed point, for 8-bit images. Each group of coefficients becomes 8-bit
// taps, which multiply two pixels at once, and a scale for their sum.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_FIXED_KSIZE = 9, MAX_WHOLE_ROW_KSIZE = 5, MAX_PAIRS = MAX_FIXED_KSIZE / 2 + 1 };

// Each value is there twice, to be broadcast as 32 bits. The last pair of a row has a white pixel for its
// second, whose tap keeps the group's sum within 16 bits.
typedef struct FixedPair {
  int8_t taps[2][2];
  int16_t scale[2]; // in 32768ths
} FixedPair;

// A result is (start + the scaled sums >> fraction_bits) + centre.
typedef struct FixedKernel {
  bool whole_rows; // are the groups, which is quicker; else single pairs, which is more precise
  int fraction_bits;
  int16_t start[2], centre[2];
  FixedPair pairs[MAX_FIXED_KSIZE][MAX_PAIRS];
} FixedKernel;

// Succeeds if, whatever the image, no sum overflows and none is off by half a grey level.
bool fix_kernel(FixedKernel *kernel, const float *coefficients, int ksize);
