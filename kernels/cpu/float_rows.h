// For the filters that work on a copy of the image in floats.
#pragma once

#include "cpu/planners.h"

INLINE float element_at(const uint8_t *row, ptrdiff_t index, bool is_float) {
  return is_float ? ((const float *)row)[index] : row[index];
}

// Copies `columns` of row y, which may lie outside the image, and ksize / 2 pixels before `to` and after.
INLINE void load_float_row(const CpuFilter *filter, const uint8_t *pixels, int y, Range columns,
                           float *restrict to, int channels, bool is_float) {
  const CpuImage *image = &filter->image;
  const uint8_t *restrict in = pixels + border_index(y, image->height, filter->border) * image->in_pitch;
  const Range wanted = {columns.begin - filter->ksize / 2, columns.end + filter->ksize / 2};
  const Range inside = {max_int(wanted.begin, 0), min_int(wanted.end, image->width)};
  for (ptrdiff_t i = inside.begin * channels; i < inside.end * channels; i++)
    to[i - columns.begin * channels] = element_at(in, i, is_float);
  const Range outside[] = {{wanted.begin, inside.begin}, {inside.end, wanted.end}};
  for (int side = 0; side < 2; side++)
    for (int x = outside[side].begin; x < outside[side].end; x++)
      for (int c = 0, source = border_index(x, image->width, filter->border); c < channels; c++)
        to[(x - columns.begin) * channels + c] = element_at(in, source * channels + c, is_float);
}
