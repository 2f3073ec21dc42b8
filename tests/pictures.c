// Pictures as input, in the forms that people have them.
#include "results.h"

#include "arrays/picture.h"
#include "base/text.h"

// Public-domain photographs, from scikit-image.
#define PHOTOS "/usr/lib/python3/dist-packages/skimage/data/"

static char *only_entry(const char *folder) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  assert_non_null(dir);
  char *path = g_build_filename(folder, g_dir_read_name(dir), NULL);
  assert_null(g_dir_read_name(dir));
  return path;
}

static void the_classic_check_leaves_a_png_from_every_backend(void **state G_GNUC_UNUSED) {
  g_autoptr(Outcome) outcome = GPUBENCH("run", "--op", "threshold", "--input", (PHOTOS "rocket.jpg"), "--set",
                                        "thresh=128", "--set", "maxval=255", "--save", "out");
  assert_status(outcome, 0);
  g_autoptr(Run) run = newest_run("results");
  g_autoptr(Picture) photo = picture_read(PHOTOS "rocket.jpg", NULL);
  g_autofree char *folder = only_entry("out");
  int checked = 0;
  for (size_t i = 0; i < run->rows->len; i++) {
    const Row *row = &g_array_index(run->rows, Row, i);
    if (!row_has_time(row))
      continue;
    assert_string_equal(row->size, "640x427");
    assert_string_equal(row->input, "rocket.jpg");
    g_autofree char *path = g_strdup_printf("%s/%s.%s.png", folder, row->backend, row->variant);
    g_autoptr(Picture) saved = picture_read(path, NULL);
    assert_non_null(saved);
    for (size_t at = 0; at < (size_t)4 * 640 * 427; at++)
      assert_int_equal(saved->rgba[at], photo->rgba[at] > 128 ? 255 : 0);
    checked++;
  }
  assert_true(checked >= 4);
}

static void assert_ours_equal_opencv(const char *saved) {
  g_autoptr(Run) run = newest_run("results");
  g_autoptr(GDir) cases = g_dir_open(saved, 0, NULL);
  int compared = 0;
  for (const char *name; (name = g_dir_read_name(cases)); compared++) {
    g_autofree char *theirs = g_strdup_printf("%s/%s/opencv.default.npy", saved, name);
    g_autofree char *ours =
        g_strdup_printf("%s/%s/cpu.%s.npy", saved, name, row_of(run, "cpu", NULL, NULL)->variant);
    assert_same_file(ours, theirs);
  }
  assert_int_equal(2 * compared, run->rows->len);
}

static void our_8_bit_filters_equal_opencv_bit_for_bit(void **state G_GNUC_UNUSED) {
  write_text("exact.ini", "[photographs]\n"
                          "op = threshold, gaussian, box, sobel, median\n"
                          "input = " PHOTOS "coins.png, " PHOTOS "chelsea.png\n"
                          "kind = trunc, otsu\n"
                          "ksize = 3, 7\n"
                          "[tiny]\n"
                          "op = threshold, gaussian, box, sobel, median\n"
                          "size = 1x1, 1x6, 5x1, 2x3\n"
                          "ksize = 5\n");
  g_autoptr(Outcome) outcome = GPUBENCH("run", "--suite", "exact.ini", "--backend", "cpu,opencv", "--threads",
                                        "1", "--time-cap", "0", "--save", "out");
  assert_status(outcome, 0);
  assert_ours_equal_opencv("out");
}

static GBytes *pixels_of(const char *path, int channels) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Picture) picture = picture_read(path, &error);
  if (!picture) {
    fail_msg("%s", error->message);
    return NULL;
  }
  assert_int_equal(picture->colour ? 3 : 1, channels);
  size_t bytes = (size_t)picture->width * picture->height * channels;
  void *data = g_malloc(bytes);
  picture_render(picture, &(gb_layout){GB_U8, picture->width, picture->height, channels}, data);
  return g_bytes_new_take(data, bytes);
}

// Pillow is the independent writer. Each folder gets one picture in several forms, "clean.png" among them.
static void write_forms(void) {
  g_autoptr(Outcome) outcome = RUN(
      "/usr/bin/python3", "-c",
      "import os, numpy as np\n"
      "from PIL import Image\n"
      "colour = Image.open('" PHOTOS "astronaut.png').resize((45, 30)).quantize(200).convert('RGB')\n"
      "grey = colour.convert('L')\n"
      "for folder, image, plain in (('colour', colour, 'P3'), ('grey', grey, 'P2')):\n"
      "    os.mkdir(folder)\n"
      "    for name in ('clean.png', 'a.bmp', 'a.ppm', 'Ölbild № 1.png'): image.save(f'{folder}/{name}')\n"
      "    image.convert('RGBA' if image is colour else 'LA').save(f'{folder}/alpha.png')\n"
      "    image.convert('RGB').quantize(256, dither=0).save(f'{folder}/palette.png')\n"
      "    image.save(f'{folder}/misnamed.jpg', 'PNG')\n"
      "    samples = np.asarray(image).astype(int).ravel()\n"
      "    text = f'{plain}\\r\\n# a comment\\r\\n45 30\\r\\n1020\\r\\n' + ' '.join(map(str, 4 * samples))\n"
      "    open(f'{folder}/plain.pnm', 'w').write(text)\n"
      "    deep = (samples * 257 ^ 3).astype('>u2').tobytes()\n"
      "    open(f'{folder}/deep.pnm', 'wb').write(b'P%d 45 30 65535\\n' % (int(plain[1]) + 3) + deep)\n"
      "Image.fromarray(np.asarray(grey).astype('i4') * 257).save('grey/deep.png')\n"
      "os.mkdir('jpeg'); os.mkdir('bits')\n"
      "colour.save('jpeg/clean.png', 'JPEG'); colour.save('jpeg/progressive.jpg', progressive=True)\n"
      "grey.convert('1').save('bits/clean.png'); grey.convert('1').save('bits/a.pbm')\n");
  assert_status(outcome, 0);
}

static void every_form_of_a_picture_gives_the_same_input(void **state G_GNUC_UNUSED) {
  write_forms();
  const struct {
    const char *folder;
    int channels;
  } groups[] = {{"colour", 3}, {"grey", 1}, {"jpeg", 3}, {"bits", 1}};
  for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
    g_autofree char *clean_path = g_build_filename(groups[i].folder, "clean.png", NULL);
    g_autoptr(GBytes) clean = pixels_of(clean_path, groups[i].channels);
    g_autoptr(GDir) forms = g_dir_open(groups[i].folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(forms));) {
      g_autofree char *path = g_build_filename(groups[i].folder, name, NULL);
      g_autoptr(GBytes) pixels = pixels_of(path, groups[i].channels);
      if (!g_bytes_equal(pixels, clean))
        fail_msg("%s reads differently", path);
    }
  }
  g_autoptr(Outcome) outcome = GPUBENCH("run", "--op", "threshold", "--set", "kind=otsu", "--backend", "cpu",
                                        "--input", "colour/Ölbild № 1.png", "--size", "90x60");
  assert_status(outcome, 0);
  g_autoptr(Run) run = newest_run("results");
  assert_string_equal(row_of(run, "cpu", NULL, NULL)->input, "Ölbild № 1.png");
  assert_int_equal(row_of(run, "cpu", NULL, NULL)->channels, 1);
}

static void a_jpeg_is_turned_as_its_exif_says(void **state G_GNUC_UNUSED) {
  g_autoptr(Outcome) outcome =
      RUN("/usr/bin/python3", "-c",
          "from PIL import Image, ImageOps\n"
          "photo = Image.open('" PHOTOS "coins.png').resize((45, 30))\n"
          "for orientation in range(10):\n"
          "    exif = Image.Exif(); exif[0x112] = orientation\n"
          "    photo.save(f'{orientation}.jpg', exif=exif)\n"
          "    ImageOps.exif_transpose(Image.open(f'{orientation}.jpg')).save(f'{orientation}.png')\n");
  assert_status(outcome, 0);
  for (int orientation = 0; orientation < 10; orientation++) {
    g_autoptr(Picture) jpeg = picture_read(text_intern("%d.jpg", orientation), NULL);
    g_autoptr(Picture) upright = picture_read(text_intern("%d.png", orientation), NULL);
    assert_int_equal(jpeg->width, upright->width);
    for (size_t i = 0; i < (size_t)4 * 45 * 30; i++)
      assert_in_range(abs(jpeg->rgba[i] - upright->rgba[i]), 0, 1); // two decoders round differently
  }
}

static void an_unreadable_picture_is_refused_with_the_cause(void **state G_GNUC_UNUSED) {
  write_forms();
  const char *const cut[] = {"colour/clean.png", "colour/a.bmp", "colour/a.ppm", "jpeg/clean.png"};
  for (size_t i = 0; i < G_N_ELEMENTS(cut); i++) {
    g_autoptr(Outcome) truncated = RUN("truncate", "-s", "-200", cut[i]);
    assert_status(truncated, 0);
    g_autoptr(Outcome) outcome = GPUBENCH("run", "--input", cut[i]);
    assert_refused(outcome, cut[i]);
  }
  write_text("empty.png", "");
  write_text("huge.pgm", "P5 99999 99999 255 ");
  const char *const others[][2] = {{"missing.png", "No such file"},
                                   {"grey", "Is a directory"},
                                   {"empty.png", "not a PNG, JPEG, BMP or PNM"},
                                   {"huge.pgm", "over 268435456 pixels"}};
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
    g_autoptr(Outcome) outcome = GPUBENCH("run", "--input", others[i][0]);
    assert_refused(outcome, others[i][1]);
  }
}

static void either_of_two_tied_otsu_levels_is_right(void **state G_GNUC_UNUSED) {
  write_text("ramp.pgm", "P2 5 1 255 0 50 100 150 200");
  g_autoptr(Outcome) outcome =
      GPUBENCH("run", "--op", "threshold", "--set", "kind=otsu", "--input", "ramp.pgm");
  assert_status(outcome, 0);
}

static void pictures_of_one_name_are_both_measured(void **state G_GNUC_UNUSED) {
  assert_int_equal(g_mkdir_with_parents("a", 0700), 0);
  write_text("a/x.pgm", "P2 2 1 255 0 200");
  write_text("x.pgm", "P2 2 1 255 200 0");
  g_autoptr(Outcome) outcome =
      GPUBENCH("run", "--op", "box", "--backend", "cpu", "--input", "a/x.pgm", "--input", "x.pgm");
  assert_status(outcome, 0);
  g_autoptr(Run) run = newest_run("results");
  assert_int_equal(run->rows->len, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_classic_check_leaves_a_png_from_every_backend),
      SCRATCH_TEST(our_8_bit_filters_equal_opencv_bit_for_bit),
      SCRATCH_TEST(every_form_of_a_picture_gives_the_same_input),
      SCRATCH_TEST(a_jpeg_is_turned_as_its_exif_says),
      SCRATCH_TEST(an_unreadable_picture_is_refused_with_the_cause),
      SCRATCH_TEST(either_of_two_tied_otsu_levels_is_right),
      SCRATCH_TEST(pictures_of_one_name_are_both_measured),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
