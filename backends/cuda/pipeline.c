#include "pipeline.h"

#include <math.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MAX_BANDS = 64, MOST_COPYING_THREADS = 4 };

typedef struct Band {
  int first_row, end_row;
  int first_upload, end_upload; // the input that it needs and the bands before it did not
  cudaEvent_t downloaded;
} Band;

struct Pipeline {
  const gb_problem *problem;
  ComputeRows *compute;
  const void *context;
  cudaStream_t kernels, downloads; // uploads take the problem's stream
  cudaEvent_t event;
  gb_buffers staging; // pinned, for pageable images
  int copying_threads;
  int band_count;
  Band bands[MAX_BANDS];
};

static int count_copying_threads(void) {
#ifdef _OPENMP
  return (int)fmin(omp_get_max_threads(), MOST_COPYING_THREADS);
#else
  return 1;
#endif
}

// The first upload and the last download overlap nothing, and each band costs some microseconds of its own.
// The sum of both is least at a count that grows with the root of the size.
static int count_bands(const gb_layout *out, int radius, bool host_is_pinned) {
  const double bytes_in_a_band_overhead = host_is_pinned ? 230e3 : 450e3;
  double count = sqrt((double)gb_row_bytes(out) * out->height / bytes_in_a_band_overhead);
  return (int)fmax(fmin(fmin(count, MAX_BANDS), out->height / (radius + 1.0)), 1);
}

static void cut_bands(Pipeline *pipeline, int radius) {
  int height = pipeline->problem->out.height;
  Band before = {0};
  for (int i = 0; i < pipeline->band_count; i++) {
    int end = (int)(height * (i + 1LL) / pipeline->band_count);
    before = (Band){before.end_row, end, before.end_upload, radius < height - end ? end + radius : height};
    pipeline->bands[i] = before;
  }
}

cudaError_t pipeline_create(const gb_problem *problem, int radius, bool host_is_pinned, ComputeRows *compute,
                            const void *context, Pipeline **created) {
  Pipeline *pipeline = malloc(sizeof *pipeline);
  if (!pipeline)
    return cudaErrorMemoryAllocation;
  *pipeline = (Pipeline){problem, compute, context, .copying_threads = count_copying_threads(),
                         .band_count = count_bands(&problem->out, radius, host_is_pinned)};
  if (!host_is_pinned && pipeline->copying_threads == 1) // the driver's own staging is then faster
    pipeline->band_count = 1;
  cut_bands(pipeline, radius);

  cudaError_t error = cudaEventCreateWithFlags(&pipeline->event, cudaEventDisableTiming);
  error = error ? error : cudaStreamCreateWithFlags(&pipeline->kernels, cudaStreamNonBlocking);
  error = error ? error : cudaStreamCreateWithFlags(&pipeline->downloads, cudaStreamNonBlocking);
  if (error)
    pipeline_destroy(pipeline);
  else
    *created = pipeline;
  return error;
}

static void destroy_stream(cudaStream_t stream) {
  if (!stream)
    return;
  cudaStreamSynchronize(stream); // after a failed call, the problem's stream does not cover it
  cudaStreamDestroy(stream);
}

static void destroy_event(cudaEvent_t event) {
  if (event)
    cudaEventDestroy(event);
}

void pipeline_destroy(Pipeline *pipeline) {
  if (!pipeline)
    return;
  destroy_stream(pipeline->kernels);
  destroy_stream(pipeline->downloads);
  destroy_event(pipeline->event);
  for (int i = 0; i < pipeline->band_count; i++)
    destroy_event(pipeline->bands[i].downloaded);
  cudaFreeHost((void *)pipeline->staging.in[0]);
  free(pipeline);
}

// Makes `follower` wait for what `leader` holds so far. A wait keeps the record that it saw, so one event
// does.
static cudaError_t follow(const Pipeline *pipeline, cudaStream_t follower, cudaStream_t leader) {
  if (follower == leader)
    return cudaSuccess;
  cudaError_t error = cudaEventRecord(pipeline->event, leader);
  return error ? error : cudaStreamWaitEvent(follower, pipeline->event, 0);
}

// Leaves the padding between rows alone.
static cudaError_t transfer_rows(const void *to, const void *from, const gb_layout *layout, int first_row,
                                 int end_row, cudaStream_t stream) {
  size_t start = first_row * layout->pitch;
  size_t rows = end_row - first_row;
  size_t row_bytes = gb_row_bytes(layout);
  if (row_bytes == layout->pitch)
    return cudaMemcpyAsync((char *)to + start, (const char *)from + start, rows * row_bytes,
                           cudaMemcpyDefault, stream);
  return cudaMemcpy2DAsync((char *)to + start, layout->pitch, (const char *)from + start, layout->pitch,
                           row_bytes, rows, cudaMemcpyDefault, stream);
}

// No upload follows the last band, so it can stay on one stream and spare the waits between them.
static cudaError_t enqueue_band(const Pipeline *pipeline, const Band *band, const gb_buffers *device,
                                const gb_buffers *host) {
  const gb_problem *problem = pipeline->problem;
  bool last = band->end_row == problem->out.height;
  cudaStream_t uploads = problem->stream;
  cudaStream_t kernels = last ? uploads : pipeline->kernels;
  cudaStream_t downloads = last ? uploads : pipeline->downloads;
  cudaError_t error = transfer_rows(device->in[0], host->in[0], &problem->in[0], band->first_upload,
                                    band->end_upload, uploads);
  error = error ? error : follow(pipeline, kernels, uploads);
  error =
      error ? error : pipeline->compute(pipeline->context, device, band->first_row, band->end_row, kernels);
  error = error ? error : follow(pipeline, downloads, kernels);
  error =
      error ? error
            : transfer_rows(host->out, device->out, &problem->out, band->first_row, band->end_row, downloads);
  return error || !band->downloaded ? error : cudaEventRecord(band->downloaded, downloads);
}

static cudaError_t run_direct(const Pipeline *pipeline, const gb_buffers *device, const gb_buffers *host) {
  cudaError_t error = cudaSuccess;
  for (int i = 0; i < pipeline->band_count && !error; i++)
    error = enqueue_band(pipeline, &pipeline->bands[i], device, host);
  return error || pipeline->band_count == 1
             ? error
             : follow(pipeline, pipeline->problem->stream, pipeline->downloads);
}

static cudaError_t create_staging(Pipeline *pipeline) {
  enum { PAGE = 4096 };
  const gb_problem *problem = pipeline->problem;
  size_t in_bytes = (problem->in[0].pitch * problem->in[0].height + PAGE - 1) / PAGE * PAGE;
  cudaError_t error = cudaSuccess;
  for (int i = 0; i < pipeline->band_count && !error; i++)
    error = cudaEventCreateWithFlags(&pipeline->bands[i].downloaded, cudaEventDisableTiming);
  char *memory = NULL;
  error =
      error ? error : cudaMallocHost((void **)&memory, in_bytes + problem->out.pitch * problem->out.height);
  if (!error)
    pipeline->staging = (gb_buffers){{memory}, memory + in_bytes};
  return error;
}

static void copy_rows(const Pipeline *pipeline, const void *to, const void *from, const gb_layout *layout,
                      int first_row, int end_row) {
#pragma omp parallel for num_threads(pipeline->copying_threads)
  for (int y = first_row; y < end_row; y++)
    memcpy((char *)to + y * layout->pitch, (const char *)from + y * layout->pitch, gb_row_bytes(layout));
}

// The driver stages pageable memory on the calling thread, at a fifth of the link's speed and one direction
// at a time. Here several threads copy a band while the others travel.
static cudaError_t run_staged(Pipeline *pipeline, const gb_buffers *device, const gb_buffers *host) {
  const gb_problem *problem = pipeline->problem;
  const gb_buffers *staging = &pipeline->staging;
  const Band *end = pipeline->bands + pipeline->band_count;
  cudaError_t error = staging->out ? cudaSuccess : create_staging(pipeline);
  for (const Band *band = pipeline->bands; band < end && !error; band++) {
    copy_rows(pipeline, staging->in[0], host->in[0], &problem->in[0], band->first_upload, band->end_upload);
    error = enqueue_band(pipeline, band, device, staging);
  }
  for (const Band *band = pipeline->bands; band < end && !error; band++) {
    error = cudaEventSynchronize(band->downloaded);
    copy_rows(pipeline, host->out, staging->out, &problem->out, band->first_row, band->end_row);
  }
  return error;
}

cudaError_t pipeline_run(Pipeline *pipeline, const gb_buffers *device, const gb_buffers *host,
                         bool host_is_pinned) {
  return host_is_pinned || pipeline->band_count == 1 ? run_direct(pipeline, device, host)
                                                     : run_staged(pipeline, device, host);
}
