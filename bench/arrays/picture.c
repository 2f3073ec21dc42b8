#include "arrays/picture.h"

#include "arrays/pnm.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"

#include <libexif/exif-data.h>
#include <math.h>
#include <stb_image.h>

enum { LARGEST_FILE = INT32_MAX };

// The decoder invents the missing part of a BMP or JPEG that is cut short, so its reads are watched.
typedef struct Source {
  const char *bytes;
  size_t left;
  bool overrun;
} Source;

static int source_read(void *data, char *to, int size) {
  Source *source = data;
  size_t count = MIN(source->left, (size_t)size);
  source->overrun |= count == 0;
  memcpy(to, source->bytes, count);
  source->bytes += count;
  source->left -= count;
  return (int)count;
}

static void source_skip(void *data, int size) {
  Source *source = data;
  size_t count = MIN(source->left, (size_t)size);
  source->bytes += count;
  source->left -= count;
}

static int source_ended(void *data) {
  return ((Source *)data)->left == 0;
}

static bool starts_with(GBytes *file, const char *magic) {
  return g_bytes_get_size(file) >= strlen(magic) &&
         memcmp(g_bytes_get_data(file, NULL), magic, strlen(magic)) == 0;
}

static bool decode(GBytes *file, Picture *picture, GError **error) {
  Source source = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
  if (pnm_recognise(source.bytes, source.left))
    return pnm_decode(source.bytes, source.left, picture, error);
  if (!starts_with(file, "\x89PNG") && !starts_with(file, "\xff\xd8") && !starts_with(file, "BM"))
    return fail(error, EXIT_BAD_INPUT, "it is not a PNG, JPEG, BMP or PNM file");
  if (stbi_info_from_memory((const stbi_uc *)source.bytes, (int)source.left, &picture->width,
                            &picture->height, NULL) &&
      fabs((double)picture->width * picture->height) > PICTURE_MAX_PIXELS)
    return fail(error, EXIT_BAD_INPUT, "it has over %d pixels", PICTURE_MAX_PIXELS);
  const stbi_io_callbacks callbacks = {source_read, source_skip, source_ended};
  picture->rgba = stbi_load_from_callbacks(&callbacks, &source, &picture->width, &picture->height, NULL, 4);
  if (source.overrun)
    return fail(error, EXIT_BAD_INPUT, "the file is cut short");
  if (!picture->rgba)
    return fail(error, EXIT_BAD_INPUT, "the file is damaged or of an unusual kind (%s)",
                stbi_failure_reason());
  return (picture->width > 0 && picture->height > 0) || fail(error, EXIT_BAD_INPUT, "it has no pixels");
}

// EXIF numbers the eight ways in which a camera can have stored the rows from 1, which is upright.
static int orientation_of(GBytes *file) {
  ExifData *exif = exif_data_new_from_data(g_bytes_get_data(file, NULL), (unsigned)g_bytes_get_size(file));
  const ExifEntry *entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
  int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort)
                        ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                        : 1;
  exif_data_unref(exif);
  return orientation;
}

static void turn_upright(Picture *picture, int orientation) {
  static const struct {
    bool mirror_x, mirror_y, transpose;
  } turns[] = {[2] = {true},        {true, true},       {false, true},      {false, false, true},
               {false, true, true}, {true, true, true}, {true, false, true}};
  if (orientation < 2 || orientation >= (int)G_N_ELEMENTS(turns))
    return;
  size_t width = picture->width, height = picture->height;
  uint8_t *upright = g_malloc_n(width * height, 4);
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < width; x++) {
      size_t to_x = turns[orientation].mirror_x ? width - 1 - x : x;
      size_t to_y = turns[orientation].mirror_y ? height - 1 - y : y;
      size_t to = turns[orientation].transpose ? to_x * height + to_y : to_y * width + to_x;
      memcpy(upright + 4 * to, picture->rgba + 4 * (y * width + x), 4);
    }
  free(picture->rgba);
  picture->rgba = upright;
  if (turns[orientation].transpose) {
    picture->width = (int)height;
    picture->height = (int)width;
  }
}

Picture *picture_read(const char *path, GError **error) {
  g_autoptr(GBytes) file = file_read_bytes(path, LARGEST_FILE, error);
  if (!file)
    return NULL;
  g_autoptr(Picture) picture = g_new0(Picture, 1);
  if (!decode(file, picture, error)) {
    g_prefix_error(error, "cannot read the picture %s: ", path);
    return NULL;
  }
  g_autofree char *name = g_filename_display_basename(path);
  picture->name = g_intern_string(name);
  const uint8_t *end = picture->rgba + (size_t)4 * picture->width * picture->height;
  for (const uint8_t *pixel = picture->rgba; pixel < end && !picture->colour; pixel += 4)
    picture->colour = pixel[0] != pixel[1] || pixel[1] != pixel[2];
  turn_upright(picture, orientation_of(file));
  return g_steal_pointer(&picture);
}

void picture_free(Picture *picture) {
  free(picture->rgba);
  g_free(picture);
}

typedef struct Rendering {
  const Picture *picture;
  const gb_layout *layout;
  void *data;
} Rendering;

// The two source positions around a pixel's centre, and the share of the second.
typedef struct Between {
  size_t first, second;
  double share;
} Between;

static Between locate(int position, int length, int source_length) {
  double at = CLAMP((position + 0.5) * source_length / length - 0.5, 0, source_length - 1);
  size_t first = (size_t)at;
  return (Between){first, MIN(first + 1, (size_t)source_length - 1), at - (double)first};
}

static double blend_row(const Picture *picture, size_t y, Between x, int channel) {
  const uint8_t *row = picture->rgba + 4 * y * picture->width + channel;
  return row[4 * x.first] + x.share * (row[4 * x.second] - row[4 * x.first]);
}

static void render_rows(const void *context, int first, int end) {
  const Rendering *rendering = context;
  const Picture *picture = rendering->picture;
  const gb_layout *layout = rendering->layout;
  size_t i = (size_t)first * layout->width * layout->channels;
  for (int row = first; row < end; row++) {
    Between y = locate(row, layout->height, picture->height);
    for (int column = 0; column < layout->width; column++) {
      Between x = locate(column, layout->width, picture->width);
      double pixel[4];
      for (int c = 0; c < 4; c++)
        pixel[c] =
            (1 - y.share) * blend_row(picture, y.first, x, c) + y.share * blend_row(picture, y.second, x, c);
      if (layout->channels == 1) // cv::cvtColor's weights
        pixel[0] = (9798 * pixel[0] + 19235 * pixel[1] + 3735 * pixel[2]) / 32768;
      for (int c = 0; c < layout->channels; c++, i++)
        if (layout->type == GB_U8)
          ((uint8_t *)rendering->data)[i] = (uint8_t)lround(pixel[c]);
        else
          ((float *)rendering->data)[i] = (float)pixel[c];
    }
  }
}

void picture_render(const Picture *picture, const gb_layout *layout, void *data) {
  Rendering rendering = {picture, layout, data};
  parallel_rows(layout->height, render_rows, &rendering);
}
