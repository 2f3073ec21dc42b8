// The arithmetic of a tile on the FP64 tensor cores of sm_80 and later, which round as IEEE 754 does.
#pragma once

#include "tiled_kernel.cuh"

namespace gemm {

// Adds the product of a 16×4 and a 4×8 matrix. Lane 4g + t holds A's rows g and g + 8 and B's column g at
// step t of k, and columns 2t and 2t + 1 of the same two rows of the sum.
__device__ inline void dmma(Vector<double> &upper, Vector<double> &lower, Vector<double> a, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(upper.at[0]), "+d"(upper.at[1]), "+d"(lower.at[0]), "+d"(lower.at[1])
      : "d"(a.at[0]), "d"(a.at[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(upper.at[0]), "+d"(upper.at[1]), "+d"(lower.at[0]), "+d"(lower.at[1])
      : "d"(a.at[0]), "d"(a.at[1]), "d"(b));
#endif
}

template <int TILE_ROWS, int TILE_COLUMNS, int WARP_ROWS, int WARP_COLUMNS, int RESIDENT_BLOCKS,
          int SLAB_DEPTH = 16>
struct Dmma {
  using Element = double;
  static constexpr Reads READS = Reads::vectors;
  using V = Vector<double>;
  static constexpr int ARCHITECTURE = 80;
  static constexpr int ROWS = TILE_ROWS, COLUMNS = TILE_COLUMNS, DEPTH = SLAB_DEPTH, STEPS = DEPTH / 4;
  static constexpr int WARPS_ACROSS = COLUMNS / WARP_COLUMNS;
  static constexpr int THREADS = ROWS / WARP_ROWS * WARPS_ACROSS * warp_size, BLOCKS = RESIDENT_BLOCKS;
  static constexpr int DOWN = WARP_ROWS / 16, ACROSS = WARP_COLUMNS / 8;

  struct Fragment {
    V a[DOWN];
    double b[ACROSS];
  };

  // The instruction's rows g and g + 8 stand for the tile's rows 2g and 2g + 1, which one load fetches.
  int group = threadIdx.x % warp_size / 4;
  int member = threadIdx.x % 4;
  int first_row = threadIdx.x / warp_size / WARPS_ACROSS * WARP_ROWS + 2 * group;
  int warp_column = threadIdx.x / warp_size % WARPS_ACROSS * WARP_COLUMNS;
  V sums[DOWN][2][ACROSS] = {};

  // Any four values of k make a step. These lie in different banks.
  __device__ Fragment read(const SlabPair<Dmma> &slabs, int step) const {
    int k = step / 4 * 16 + step % 4;
    const double *a = slabs.a.step(4 * member) + decltype(slabs.a)::offset(k);
    const double *b = slabs.b.step(4 * member) + decltype(slabs.b)::offset(k);
    Fragment fragment;
#pragma unroll
    for (int i = 0; i < DOWN; i++)
      fragment.a[i] = *reinterpret_cast<const V *>(a + first_row + 16 * i);
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
      fragment.b[j] = b[warp_column + 8 * j + group];
    return fragment;
  }

  __device__ void accumulate(const Fragment &fragment) {
#pragma unroll
    for (int i = 0; i < DOWN; i++)
#pragma unroll
      for (int j = 0; j < ACROSS; j++)
        dmma(sums[i][0][j], sums[i][1][j], fragment.a[i], fragment.b[j]);
  }

  __device__ void end_slab() {}

  __device__ void store(const Output<double> &c, Position corner) const {
#pragma unroll
    for (int i = 0; i < 2 * DOWN; i++)
#pragma unroll
      for (int j = 0; j < ACROSS; j++)
        c.store(corner.row + first_row + i / 2 * 16 + i % 2, corner.column + warp_column + 8 * j + 2 * member,
                sums[i / 2][i % 2][j]);
  }
};

} // namespace gemm
