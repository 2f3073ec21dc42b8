// A user's picture as the input of an operation.
#pragma once

#include "backend.h"

#include <glib.h>
#include <stdint.h>

typedef struct Picture {
  const char *name; // interned; for the `input` column
  int width, height;
  bool colour;   // whether any pixel is not grey, however the file stores it
  uint8_t *rgba; // from malloc
} Picture;

enum { PICTURE_MAX_PIXELS = 1 << 28 };

// PNG, JPEG, BMP or PNM. Deeper samples are reduced to 8 bits, and a JPEG is turned upright.
Picture *picture_read(const char *path, GError **error);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

// Fills a packed u8 or f32 array: grey, RGB or RGBA, scaled to the layout's size.
void picture_render(const Picture *picture, const gb_layout *layout, void *data);
