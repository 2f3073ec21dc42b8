#include "cpu/fixed_kernel.h"
#include "cpu/job.h"

#include <math.h>
#include <stdlib.h>

enum { WHITE = UINT8_MAX, MOST_TAPS = 128 }; // WHITE times so much of either sign fits 16 bits

typedef struct Group {
  int taps[MAX_WHOLE_ROW_KSIZE + 1], scale;
  double bias, error; // in grey levels: what its sum lacks on mid-grey, and how far it can be from that
} Group;

// `unit` is what a tap of 1 at scale 1 adds to a result. An odd count is followed by the white pixel's tap.
static Group round_group(const float *coefficients, int count, int scale, double unit) {
  const double step = scale * unit;
  Group group = {.scale = scale};
  int positive = 0, negative = 0;
  bool fits = true;
  for (int i = 0; i < count; i++) {
    const double taps = coefficients[i] / step;
    const int tap = group.taps[i] = (int)(taps + copysign(0.5, taps));
    *(tap < 0 ? &negative : &positive) += tap;
    fits &= tap < MOST_TAPS && tap >= -MOST_TAPS && (i % 2 == 0 || abs(group.taps[i - 1] + tap) <= MOST_TAPS);
    group.bias += (coefficients[i] - tap * step) * WHITE / 2;
    group.error += fabs(coefficients[i] - tap * step) * WHITE / 2;
  }
  if (count % 2) {
    group.taps[count] = min_int(0, MOST_TAPS - positive) + max_int(0, -MOST_TAPS - negative);
    group.bias -= group.taps[count] * step * WHITE;
  }
  if (!fits || positive - negative >= 2 * MOST_TAPS)
    group.error = INFINITY;
  return group;
}

// Some scales suit the coefficients much better than the finest one does.
static Group best_group(const float *coefficients, int count, double unit) {
  double gain = 0;
  for (int i = 0; i < count; i++)
    gain += fabsf(coefficients[i]);
  const int finest = (int)fmin(gain / (count > 2 ? 2 * MOST_TAPS : MOST_TAPS) / unit, INT16_MAX) + 1;
  Group best = {.error = INFINITY};
  for (int scale = finest; scale <= min_int(3 * finest, INT16_MAX);
       scale += scale / (count > 2 ? 1024 : 128) + 1) {
    const Group group = round_group(coefficients, count, scale, unit);
    best = group.error < best.error ? group : best;
  }
  return best;
}

static bool fix_groups(FixedKernel *kernel, const float *coefficients, int ksize) {
  const double level = 1 << kernel->fraction_bits;
  const int width = kernel->whole_rows ? ksize : 2;
  double start = 0.5 - kernel->centre[0], error = 0.5 / level;
  for (int j = 0; j < ksize; j++)
    for (int first = 0; first < ksize; first += width) {
      const int count = min_int(width, ksize - first);
      const Group group = best_group(coefficients + j * ksize + first, count, 1 / (32768 * level));
      start += group.bias;
      error += group.error + 0.5 / level;
      for (int i = 0; i < count; i += 2) {
        const int8_t a = (int8_t)group.taps[i], b = (int8_t)group.taps[i + 1];
        kernel->pairs[j][(first + i) / 2] =
            (FixedPair){{{a, b}, {a, b}}, {(int16_t)group.scale, (int16_t)group.scale}};
      }
    }
  kernel->start[0] = kernel->start[1] = (int16_t)lrint(start * level); // it may wrap around, as the sums do
  return error < 0.5;
}

bool fix_kernel(FixedKernel *kernel, const float *coefficients, int ksize) {
  double centre = 0, reach = 2; // of the results, with room for their errors
  for (int i = 0; i < ksize * ksize; i++) {
    centre += coefficients[i] * WHITE / 2.0;
    reach += fabsf(coefficients[i]) * WHITE / 2.0;
  }
  if (ksize > MAX_FIXED_KSIZE || !(reach < INT16_MAX / 4))
    return false;
  kernel->centre[0] = kernel->centre[1] = (int16_t)lrint(centre);
  const int most_bits = ilogb(INT16_MAX / reach);
  // One bit fewer doubles the largest coefficient that has a scale.
  for (int attempt = ksize <= MAX_WHOLE_ROW_KSIZE ? 0 : 2; attempt < 4; attempt++) {
    kernel->whole_rows = attempt < 2;
    kernel->fraction_bits = most_bits - attempt % 2;
    if (fix_groups(kernel, coefficients, ksize))
      return true;
  }
  return false;
}
