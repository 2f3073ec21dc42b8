#include "threshold.h"
#include "cpu/otsu.h"
#include "cpu/planners.h"

typedef struct ThresholdJob {
  CpuJob job;
  CpuThreshold threshold;
  bool streaming; // the images overflow the caches, so the output goes around them
  OtsuSearch otsu;
} ThresholdJob;

// A piece's rows. Packed rows count as a single long one.
typedef struct Rows {
  const uint8_t *in;
  uint8_t *out;
  size_t bytes;
  int count;
} Rows;

typedef struct Rule {
  vu8 thresh; // 8-bit: the least value that passes
  vu8 value;  // what the binary kinds and CPU_TRUNC write
} Rule;

static Rows rows_of(const ThresholdJob *plan, int piece) {
  const CpuImage *image = &plan->threshold.image;
  Range band = share_of(image->height, 1, piece, plan->job.pieces);
  Rows rows = {plan->job.in + band.begin * image->in_pitch, plan->job.out + band.begin * image->out_pitch,
               (size_t)image->width * image->channels * element_bytes(image), band.end - band.begin};
  if (image->in_pitch == rows.bytes && image->out_pitch == rows.bytes) {
    rows.bytes *= rows.count;
    rows.count = 1;
  }
  return rows;
}

INLINE vu8 apply(vu8 x, Rule rule, CpuThresholdKind kind, bool is_float) {
  vu8 passes = is_float ? (vu8)((vf32)x > (vf32)rule.thresh) : (vu8)(x >= rule.thresh);
  switch (kind) {
  case CPU_BINARY:
    return passes & rule.value;
  case CPU_BINARY_INV:
    return ~passes & rule.value;
  case CPU_TRUNC:
    return is_float ? (vu8)min_f32((vf32)x, (vf32)rule.value) : min_u8(x, rule.value);
  case CPU_TOZERO:
    return passes & x;
  case CPU_TOZERO_INV: // NaN becomes 0
    return (is_float ? (vu8)((vf32)x <= (vf32)rule.thresh) : ~passes) & x;
  default:
    return x;
  }
}

// Several streams at once keep more cache misses in flight than one does. Returns the bytes that it did.
INLINE size_t apply_in_streams(const uint8_t *in, uint8_t *out, size_t bytes, bool streaming, Rule rule,
                               CpuThresholdKind kind, bool is_float) {
  enum { STREAMS = 4, PAGE = 4096 };
  // A quarter page more than whole pages apart, so that the streams use different sets of the cache.
  const size_t length = (bytes / STREAMS - PAGE / STREAMS) / PAGE * PAGE + PAGE / STREAMS;
  for (size_t x = 0; x < length; x += CACHE_LINE)
    UNROLLED_FOR(int i = 0; i < STREAMS * CACHE_LINE; i += VEC_BYTES) {
      const size_t at = i / CACHE_LINE * length + x + i % CACHE_LINE;
      const vu8 result = apply(load(in + at), rule, kind, is_float);
      if (streaming)
        store_streaming(out + at, result);
      else
        store(out + at, result);
    }
  return STREAMS * length;
}

INLINE void apply_to_row(const uint8_t *in, uint8_t *out, size_t bytes, bool streaming, Rule rule,
                         CpuThresholdKind kind, bool is_float) {
  enum { LONG_ROW = 64 << 10 };
  if (bytes < VEC_BYTES) {
    vu8 few = {0};
    memcpy(&few, in, bytes);
    few = apply(few, rule, kind, is_float);
    memcpy(out, &few, bytes);
    return;
  }
  // The first and the last vector overlap the aligned ones between them.
  store(out, apply(load(in), rule, kind, is_float));
  size_t x = -(uintptr_t)out % VEC_BYTES;
  if (bytes >= LONG_ROW) {
    for (; (uintptr_t)(out + x) % CACHE_LINE != 0; x += VEC_BYTES)
      store(out + x, apply(load(in + x), rule, kind, is_float));
    x += apply_in_streams(in + x, out + x, bytes - x, streaming, rule, kind, is_float);
  }
  for (; streaming && x + VEC_BYTES <= bytes; x += VEC_BYTES)
    store_streaming(out + x, apply(load(in + x), rule, kind, is_float));
#pragma GCC unroll 2
  for (; x + VEC_BYTES <= bytes; x += VEC_BYTES)
    store(out + x, apply(load(in + x), rule, kind, is_float));
  store(out + bytes - VEC_BYTES, apply(load(in + bytes - VEC_BYTES), rule, kind, is_float));
}

INLINE void apply_to_rows(const ThresholdJob *plan, Rows rows, Rule rule, CpuThresholdKind kind,
                          bool is_float) {
  const CpuImage *image = &plan->threshold.image;
  for (int y = 0; y < rows.count; y++)
    apply_to_row(rows.in + y * image->in_pitch, rows.out + y * image->out_pitch, rows.bytes, plan->streaming,
                 rule, kind, is_float);
  if (plan->streaming)
    end_streaming();
}

INLINE void specialise(const ThresholdJob *plan, Rows rows, Rule rule, CpuThresholdKind kind, bool is_float) {
  UNROLLED_FOR(CpuThresholdKind constant = CPU_BINARY; constant < CPU_OTSU; constant++)
    if (kind == constant)
      apply_to_rows(plan, rows, rule, constant, is_float);
}

static void threshold_f32(const void *context, int piece, void *scratch __attribute__((unused))) {
  const ThresholdJob *plan = context;
  const CpuThreshold *threshold = &plan->threshold;
  double value = threshold->kind == CPU_TRUNC ? threshold->thresh : threshold->maxval;
  Rule rule = {(vu8)splat_f32((float)threshold->thresh), (vu8)splat_f32((float)value)};
  specialise(plan, rows_of(plan, piece), rule, threshold->kind, true);
}

static void threshold_u8(const void *context, int piece, void *scratch __attribute__((unused))) {
  const ThresholdJob *plan = context;
  CpuThresholdKind kind = plan->threshold.kind;
  int level = threshold_level_u8(plan->threshold.thresh);
  if (kind == CPU_OTSU) {
    level = plan->otsu.level;
    kind = CPU_BINARY;
  }
  // No byte is 256. Instead every pixel passes, under the opposite rule.
  static const CpuThresholdKind opposite[] = {CPU_BINARY_INV, CPU_BINARY, CPU_TRUNC, CPU_TOZERO_INV,
                                              CPU_TOZERO};
  int value = kind == CPU_TRUNC ? max_int(level, 0) : threshold_maxval_u8(plan->threshold.maxval);
  Rule rule = {splat_u8((uint8_t)(level + 1)), splat_u8((uint8_t)value)};
  specialise(plan, rows_of(plan, piece), rule, level == UINT8_MAX ? opposite[kind] : kind, false);
}

static void copy(const void *context, int piece, void *scratch __attribute__((unused))) {
  apply_to_rows(context, rows_of(context, piece), (Rule){{0}, {0}}, CPU_COPY, false);
}

// The sums of |pixel - probe|, on their way from narrow lanes to wide ones.
typedef struct Distances {
  vu8 probes[PROBES], recent[PROBES];
  vu64 totals[PROBES];
} Distances;

INLINE void measure_vector(Distances *distances, vu8 pixels) {
  UNROLLED_FOR(int i = 0; i < PROBES; i++)
    distances->recent[i] = add_distances(distances->recent[i], pixels, distances->probes[i]);
}

INLINE void carry_distances(Distances *distances) {
  UNROLLED_FOR(int i = 0; i < PROBES; i++) {
    distances->totals[i] += widen_distances(distances->recent[i]);
    distances->recent[i] = (vu8){0};
  }
}

// Fills the last vector up with black pixels.
INLINE void measure_row(Distances *distances, const uint8_t *in, size_t bytes, vu8 last_lanes) {
  vu8 last = {0};
  if (bytes < VEC_BYTES)
    memcpy(&last, in, bytes);
  else
    last = load(in + bytes - VEC_BYTES) & last_lanes;
  for (size_t left = (bytes - 1) / VEC_BYTES; left > 0;) {
    const size_t count = left < MOST_DISTANCES ? left : MOST_DISTANCES;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++, in += VEC_BYTES)
      measure_vector(distances, in_register(load(in)));
    carry_distances(distances);
    left -= count;
  }
  measure_vector(distances, last);
  carry_distances(distances);
}

static void measure_distances(const void *context, int piece, void *scratch) {
  const ThresholdJob *plan = context;
  const Rows rows = rows_of(plan, piece);
  const int filler = (int)(-rows.bytes % VEC_BYTES);
  uint8_t last_lanes[VEC_BYTES];
  for (int lane = 0; lane < VEC_BYTES; lane++)
    last_lanes[lane] = lane < filler ? 0 : UINT8_MAX;
  Distances distances = {0};
  UNROLLED_FOR(int i = 0; i < PROBES; i++)
    distances.probes[i] = splat_u8(plan->otsu.probes[i]);
  for (int y = 0; y < rows.count; y++)
    measure_row(&distances, rows.in + y * plan->threshold.image.in_pitch, rows.bytes, load(last_lanes));
  int64_t *totals = scratch;
  UNROLLED_FOR(int i = 0; i < PROBES; i++) {
    totals[i] = -(int64_t)filler * rows.count * plan->otsu.probes[i];
    UNROLLED_FOR(int lane = 0; lane < VEC_BYTES / 8; lane++)
      totals[i] += (int64_t)distances.totals[i][lane];
  }
}

static bool otsu_wants_survey(void *context, int done) {
  ThresholdJob *plan = context;
  const CpuImage *image = &plan->threshold.image;
  if (done == 0) {
    otsu_start(&plan->otsu, (double)image->width * image->height * image->channels);
    return true;
  }
  int64_t totals[PROBES] = {0};
  for (int worker = 0; worker < plan->job.workers; worker++)
    for (int i = 0; i < PROBES; i++)
      totals[i] += ((const int64_t *)(plan->job.scratch + worker * plan->job.scratch_bytes))[i];
  return otsu_continue(&plan->otsu, totals);
}

CpuJob *plan_threshold(const CpuThreshold *threshold, const CpuExecutor *executor) {
  const CpuImage *image = &threshold->image;
  double bytes = (double)image->width * image->height * image->channels * element_bytes(image);
  bool otsu = threshold->kind == CPU_OTSU;
  int workers = min_int(image->height, workers_for(bytes / 12, executor));
  ThresholdJob plan = {
      .job = {.survey = otsu ? measure_distances : NULL,
              .wants_survey = otsu_wants_survey,
              .work = image->is_float ? threshold_f32 : threshold_u8,
              .pieces = workers,
              .workers = workers,
              .scratch_bytes = otsu ? PROBES * sizeof(int64_t) : 0},
      .threshold = *threshold,
      .streaming = 2 * bytes > (double)last_cache_bytes(),
  };
  if (threshold->kind == CPU_COPY)
    plan.job.work = copy;
  return job_create(&plan.job, sizeof plan, executor);
}
