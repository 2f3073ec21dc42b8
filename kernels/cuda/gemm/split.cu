#include "split.cuh"

#include <cmath>
#include <cuda_fp16.h>

namespace gemm {
namespace {

// A block takes a square patch of an operand, and a thread one chunk of a line in each of two panels.
constexpr int PATCH_PANELS = 2, PATCH = PATCH_PANELS * PANEL_DEPTH;
constexpr int THREADS_A_LINE = PANEL_DEPTH / Panel::CHUNK_DEPTH, PATCH_THREADS = PATCH * THREADS_A_LINE;

struct Splitting {
  struct Side {
    Operand<float> source;
    SplitOperand target;
    unsigned *peaks; // the bits of each line's largest magnitude, which order as integers, NaN on top
  } sides[2];
  int k, depth;

  __host__ __device__ unsigned patches(int side) const {
    return sides[side].target.tiles * (PANEL_LINES / PATCH) * (depth / PATCH_PANELS);
  }
};

using Chunk = float[Panel::CHUNK_DEPTH];

__device__ void read_chunk(const Operand<float> &source, int line, int first_k, int k, Chunk &chunk) {
  using V = Vector<float>;
  const float *from = source.address(line, first_k);
  int inside = line < source.lines ? k - first_k : 0;
  if (source.along_k && source.aligned && inside >= Panel::CHUNK_DEPTH) {
    V halves[2] = {reinterpret_cast<const V *>(from)[0], reinterpret_cast<const V *>(from)[1]};
#pragma unroll
    for (int i = 0; i < Panel::CHUNK_DEPTH; i++)
      chunk[i] = halves[i / V::SIZE].at[i % V::SIZE];
    return;
  }
#pragma unroll
  for (int i = 0; i < Panel::CHUNK_DEPTH; i++)
    chunk[i] = i < inside ? from[i * source.k_stride()] : 0;
}

// One thread's share of a patch. Patches are numbered through A and then B, in the order of memory.
struct Share {
  const Splitting::Side &side;
  int line, first_panel;
  int chunk = threadIdx.x % THREADS_A_LINE;
  Chunk values[PATCH_PANELS];

  __device__ Share(const Splitting &job, unsigned patch) : side(job.sides[patch >= job.patches(0)]) {
    if (patch >= job.patches(0))
      patch -= job.patches(0);
    bool along_k = side.source.along_k;
    unsigned across = along_k ? job.depth / PATCH_PANELS : side.target.tiles * (PANEL_LINES / PATCH);
    line = (along_k ? patch / across : patch % across) * PATCH + threadIdx.x / THREADS_A_LINE;
    first_panel = (along_k ? patch % across : patch / across) * PATCH_PANELS;
#pragma unroll
    for (int i = 0; i < PATCH_PANELS; i++)
      read_chunk(side.source, line, (first_panel + i) * PANEL_DEPTH + chunk * Panel::CHUNK_DEPTH, job.k,
                 values[i]);
  }
};

__global__ void __launch_bounds__(PATCH_THREADS) find_peaks(const __grid_constant__ Splitting job) {
  Share share(job, blockIdx.x);
  unsigned peak = 0;
  for (const Chunk &chunk : share.values)
    for (float value : chunk)
      peak = max(peak, __float_as_uint(value) & INT32_MAX);
  for (int distance = 1; distance < THREADS_A_LINE; distance *= 2)
    peak = max(peak, __shfl_xor_sync(WHOLE_WARP, peak, distance));
  if (share.chunk != 0)
    return;
  atomicMax(&share.side.peaks[share.line], peak);
  if (share.first_panel == 0)
    share.side.target.scales[share.line].loss = 0;
}

constexpr int FRACTION_BITS = 23, EXPONENT_BIAS = 127;

__device__ float power_of_two(int exponent) {
  return __int_as_float((exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

// Returns the chunk's loss: a whole number, so that a line's sum is the same in any order.
__device__ float split_chunk(const Chunk &values, float inverse_root, uint4 &heads, uint4 &tails) {
  constexpr float FULL_PRECISION = 0.25F; // below this, a tail runs out of FP16's exponents
  Vector<__half> head, tail;
  float loss = 0;
#pragma unroll
  for (int i = 0; i < Panel::CHUNK_DEPTH; i++) {
    float scaled = values[i] * inverse_root * inverse_root;
    head.at[i] = __float2half_rn(scaled);
    float rest = scaled - __half2float(head.at[i]);
    tail.at[i] = __float2half_rn(rest);
    // At least one unit: scaling may have underflowed, and tensor cores cut sums with subnormal heads short.
    if (fabsf(scaled) < FULL_PRECISION && values[i] != 0)
      loss += floorf(fabsf(rest - __half2float(tail.at[i])) * (1 / LOSS_UNIT)) + 1;
  }
  heads = reinterpret_cast<uint4 &>(head);
  tails = reinterpret_cast<uint4 &>(tail);
  return loss;
}

// Runs backwards, to start with what find_peaks left in L2.
__global__ void __launch_bounds__(PATCH_THREADS) fill_panels(const __grid_constant__ Splitting job) {
  Share share(job, gridDim.x - 1 - blockIdx.x);
  const SplitOperand &target = share.side.target;
  unsigned peak = share.side.peaks[share.line];
  int root_exponent = (int(peak >> FRACTION_BITS) - EXPONENT_BIAS - (HEAD_EXPONENT - 2)) >> 1;

  Panel *panels = target.panels + size_t(share.line / PANEL_LINES) * job.depth + share.first_panel;
  int line = share.line % PANEL_LINES;
  float loss = 0;
#pragma unroll
  for (int i = 0; i < PATCH_PANELS; i++)
    loss += split_chunk(share.values[i], power_of_two(-root_exponent),
                        panels[i].chunk(line, Panel::HEADS + share.chunk),
                        panels[i].chunk(line, Panel::TAILS + share.chunk));

  LineScale &scale = target.scales[share.line];
  if (share.first_panel == 0 && share.chunk == 0) {
    scale.root = power_of_two(root_exponent);
    loss = peak == 0 ? -INFINITY : peak >= __float_as_uint(INFINITY) ? NAN : loss;
  }
  if (loss != 0)
    atomicAdd(&scale.loss, loss);
}

SplitProduct shape_of(const gpu_gemm_problem &problem) {
  SplitProduct split = {};
  split.a.tiles = divide_up(problem.m, PANEL_LINES);
  split.b.tiles = divide_up(problem.n, PANEL_LINES);
  split.depth = divide_up(problem.k, PATCH) * PATCH_PANELS;
  return split;
}

} // namespace

bool Split::pays(const gpu_gemm_problem &problem, const Target &target) {
  // A shorter FP32 sum rounds so little that the two bits which a split product lacks would show.
  constexpr int MIN_K = 128;
  // A fit to timings on an H200.
  constexpr double LAUNCHES_NS = 9500, SPLIT_PANEL_NS = 12, FINISH_TILE_NS = 4000;
  double multiply_panels_ns = target.has_wgmma ? 550 : 1230;

  SplitProduct split = shape_of(problem);
  double turns = divide_up(size_t(split.a.tiles) * split.b.tiles, target.multiprocessors);
  double ns = LAUNCHES_NS + SPLIT_PANEL_NS * (split.a.tiles + split.b.tiles) * split.depth +
              turns * (multiply_panels_ns * split.depth + FINISH_TILE_NS);
  return problem.k >= MIN_K && ns < predict_fp32_ns(problem, target);
}

cudaError_t Split::plan(const gpu_gemm_problem &problem, const Target &gpu) {
  target = gpu;
  split = shape_of(problem);
  size_t a_tiles = split.a.tiles;
  size_t tiles = a_tiles + split.b.tiles;
  cudaError_t error = cudaSuccess;
  if ((error = allocate(panels, tiles * split.depth)) || (error = allocate(scales, tiles * PANEL_LINES)) ||
      (error = allocate(peaks, tiles * PANEL_LINES)) ||
      (error = allocate(needs_repair, a_tiles * (PANEL_LINES / REPAIR_ROWS) * split.b.tiles)))
    return error;
  split.a.panels = panels.get();
  split.b.panels = panels.get() + a_tiles * split.depth;
  split.a.scales = scales.get();
  split.b.scales = scales.get() + a_tiles * PANEL_LINES;
  split.needs_repair = needs_repair.get();
  repair.plan(problem, repair_kernel());
  return cudaSuccess;
}

cudaError_t Split::enqueue(const Product<float> &product, cudaStream_t stream) const {
  size_t a_lines = size_t(split.a.tiles) * PANEL_LINES;
  size_t lines = a_lines + size_t(split.b.tiles) * PANEL_LINES;
  if (cudaError_t error = cudaMemsetAsync(peaks.get(), 0, lines * sizeof(unsigned), stream))
    return error;
  Splitting job = {{{product.a, split.a, peaks.get()}, {product.b, split.b, peaks.get() + a_lines}},
                   product.k,
                   split.depth};
  Launch over_patches = {job.patches(0) + job.patches(1), PATCH_THREADS, 0, stream};
  SplitProduct bound = split;
  bound.c = product.c;
  cudaError_t error = cudaSuccess;
  if ((error = over_patches(find_peaks, job)) || (error = over_patches(fill_panels, job)) ||
      (error = target.has_wgmma ? multiply_with_wgmma(bound, target.multiprocessors, stream)
                                : multiply_with_mma(bound, stream)))
    return error;
  return repair.enqueue(product, stream, split.needs_repair);
}

} // namespace gemm
