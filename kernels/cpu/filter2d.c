// Correlation with a small square kernel. The history holds unfinished sums: kernel row j carries an input
// row into the sum that is j older, and a sum is complete at age ksize - 1.
#include "cpu/stream.h"

enum { MAX_GROUP = 3, MAX_DIRECT_KSIZE = 9 };

// The window's leftmost pixels in the step's rows, as floats.
typedef struct Sources {
  const uint8_t *rows[STEP_ROWS];
  ptrdiff_t pixel_bytes;
} Sources;

// In column 0, one of the products that are bound for a sum starts from it.
INLINE void add_kernel_column(vf32 products[][STEP_ROWS], const vf32 *sums, const Sources *sources,
                              const float *taps, int ksize, int group, int i) {
  vf32 column[MAX_GROUP];
  UNROLLED_FOR(int j = 0; j < group; j++)
    column[j] = (vf32)in_register((vu8)splat_f32(taps[j * ksize + i]));
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++) {
    const vf32 pixels = (vf32)in_register(load(sources->rows[row] + i * sources->pixel_bytes));
    UNROLLED_FOR(int j = 0; j < group; j++)
      if (i > 0)
        products[j][row] = fma_f32(pixels, column[j], products[j][row]);
      else if (j == 0 || row == 0)
        products[j][row] = fma_f32(pixels, column[j], sums[age_of(row) + j]);
      else
        products[j][row] = pixels * column[j];
  }
}

// Adds `group` kernel rows, from `taps` on, to the sums from `sums` on.
INLINE void add_kernel_rows(vf32 *sums, const Sources *sources, const float *taps, int ksize, int group) {
  vf32 products[MAX_GROUP][STEP_ROWS];
  add_kernel_column(products, sums, sources, taps, ksize, group, 0);
  for (int i = 1; i < ksize; i++)
    add_kernel_column(products, sums, sources, taps, ksize, group, i);
  UNROLLED_FOR(int j = group - 1; j > 0; j--)
    UNROLLED_FOR(int row = 1; row < STEP_ROWS; row++)
      products[j - 1][row - 1] += products[j][row];
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
    sums[age_of(row)] = products[0][row];
  UNROLLED_FOR(int j = 1; j < group; j++)
    sums[age_of(0) + j] = products[j][0];
}

INLINE void add_kernel(vf32 *finished, const float *kernel, const Column *column, const Sources *sources) {
  const int ksize = column->ksize;
  vf32 *sums = (vf32 *)column->history;
  UNROLLED_FOR(int age = 0; age < STEP_ROWS; age++)
    sums[age] = (vf32){0};
  int j = 0;
  for (; ksize - j > 4 || ksize - j == 3; j += 3)
    add_kernel_rows(sums + j, sources, kernel + j * ksize, ksize, 3);
  for (; j < ksize; j += 2)
    add_kernel_rows(sums + j, sources, kernel + j * ksize, ksize, 2);
  UNROLLED_FOR(int age = 0; age < STEP_ROWS; age++)
    finished[age] = sums[ksize - 1 + age];
}

INLINE void column_f32(const void *kernel, const Column *column) {

  const int ksize = column->ksize;
  Sources sources = {.pixel_bytes = column->pixel_bytes};
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
    sources.rows[row] = column->in[row] - ksize / 2 * column->pixel_bytes;
  vf32 finished[STEP_ROWS];
  add_kernel(finished, kernel, column, &sources);
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
    store_f32(column->out[row], finished[age_of(row)]);
}

INLINE void column_u8(const void *kernel, const Column *column) {

  const int ksize = column->ksize;
  vf32 pixels[MAX_DIRECT_KSIZE][STEP_ROWS];
  Sources sources = {.pixel_bytes = sizeof pixels[0]};
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
    sources.rows[row] = (const uint8_t *)pixels + row * sizeof(vf32);
  for (int i = 0; i < ksize; i++)
    UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
      pixels[i][row] = i32_to_f32(load_u8_as_i32(column->in[row] + (i - ksize / 2) * column->pixel_bytes));
  vf32 finished[STEP_ROWS];
  add_kernel(finished, kernel, column, &sources);
  UNROLLED_FOR(int row = 0; row < STEP_ROWS; row++)
    store_f32_as_u8(column->out[row], finished[age_of(row)]);
}

static void step_f32(const void *restrict kernel, const Step *step) {
  const int ksize = step->ksize;
  if (ksize == 3)
    for_each_short_column(kernel, step, float_footprint(3, sizeof(float)), column_f32, 3);
  else if (ksize == 5)
    for_each_short_column(kernel, step, float_footprint(5, sizeof(float)), column_f32, 5);
  else
    for_each_column(kernel, step, float_footprint(ksize, sizeof(float)), column_f32, ksize, step->channels);
}

static void step_u8(const void *restrict kernel, const Step *step) {
  const int ksize = step->ksize;
  for_each_column(kernel, step, float_footprint(ksize, 1), column_u8, ksize, step->channels);
}

CpuJob *plan_filter2d(const CpuFilter *filter, const CpuExecutor *executor) {
  const int ksize = filter->ksize;
  const bool is_float = filter->image.is_float;
  FixedKernel fixed = {0};
  if (!is_float && fix_kernel(&fixed, filter->coefficients, ksize))
    return plan_filter2d_fixed(filter, &fixed, executor);
  if (ksize > MAX_DIRECT_KSIZE)
    return plan_filter2d_by_fft(filter, executor);
  const StreamKernel stream = {is_float ? step_f32 : step_u8,
                               float_footprint(ksize, element_bytes(&filter->image)), ksize * ksize * 0.6,
                               filter->coefficients, sizeof(float) * ksize * ksize};
  return plan_stream(filter, &stream, executor);
}
