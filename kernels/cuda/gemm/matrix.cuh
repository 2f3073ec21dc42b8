// How every GEMM kernel sees its operands and its output.
#pragma once

#include "cuda/launch.cuh"
#include "gemm.h"

#include <cstdint>
#include <memory>

namespace gemm {

// N neighbouring elements that move in one instruction.
template <class T, int N = 16 / sizeof(T)> struct alignas(N * sizeof(T)) Vector {
  static constexpr int SIZE = N;
  T at[N];
};

template <class V, class T> bool rows_are_aligned(const T *data, size_t pitch) {
  return reinterpret_cast<uintptr_t>(data) % sizeof(V) == 0 && pitch % V::SIZE == 0;
}

// A line is a row of op(A) or a column of op(B), so both operands are `lines` vectors of k elements.
template <class T> struct Operand {
  const T *data;
  size_t pitch;
  int lines;
  bool along_k; // a stored row is a line; otherwise it holds one element of every line
  bool aligned; // for Vector<T>

  __host__ __device__ size_t line_stride() const { return along_k ? pitch : 1; }
  __host__ __device__ size_t k_stride() const { return along_k ? 1 : pitch; }
  __host__ __device__ const T *address(int line, int k) const {
    return data + line * line_stride() + k * k_stride();
  }
};

template <class T> struct Output {
  T *data;
  size_t pitch;
  int rows, columns;
  T alpha, beta;
  bool aligned; // for Vector<T>

  __device__ T blend(T product, T old) const {
    return beta == 0 ? alpha * product : alpha * product + beta * old;
  }

  // `column` is a multiple of N. What lies outside the matrix is dropped.
  template <int N> __device__ void store(int row, int column, Vector<T, N> products) const {
    if (row >= rows)
      return;
    T *target = data + row * pitch + column;
    if (aligned && column <= columns - N) {
      Vector<T, N> values = {};
      if (beta != 0)
        values = *reinterpret_cast<Vector<T, N> *>(target);
#pragma unroll
      for (int i = 0; i < N; i++)
        values.at[i] = blend(products.at[i], values.at[i]);
      *reinterpret_cast<Vector<T, N> *>(target) = values;
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++)
      if (column + i < columns)
        target[i] = blend(products.at[i], beta != 0 ? target[i] : 0);
  }
};

template <class T> struct Product {
  Operand<T> a, b;
  Output<T> c;
  int k;
};

template <class T> Product<T> bind(const gpu_gemm_problem &problem, const void *a, const void *b, void *c) {
  auto operand = [](const T *data, size_t pitch, int lines, bool along_k) {
    return Operand<T>{data, pitch, lines, along_k, rows_are_aligned<Vector<T>>(data, pitch)};
  };
  T *out = static_cast<T *>(c);
  return {operand(static_cast<const T *>(a), problem.lda, problem.m, !problem.transa),
          operand(static_cast<const T *>(b), problem.ldb, problem.n, problem.transb),
          {out, problem.ldc, problem.m, problem.n, T(problem.alpha), T(problem.beta),
           rows_are_aligned<Vector<T>>(out, problem.ldc)},
          problem.k};
}

struct Position {
  int row, column;
};

// Numbers tiles down the columns of a narrow band, so that those in flight share their operands in L2.
__device__ inline Position tile_position(int index, int rows, int columns) {
  constexpr int BAND = 16;
  int first_row = index / columns / BAND * BAND;
  int height = min(BAND, rows - first_row);
  int within = index - first_row * columns;
  return {first_row + within % height, within / height};
}

struct FreeOnDevice {
  void operator()(void *memory) const { cudaFree(memory); }
};
template <class T> using DeviceArray = std::unique_ptr<T, FreeOnDevice>;

template <class T> cudaError_t allocate(DeviceArray<T> &array, size_t count) {
  T *memory = nullptr;
  cudaError_t error = cudaMalloc(&memory, count * sizeof(T));
  array.reset(memory);
  return error;
}

// The GPU, and what the code that was loaded for it can do.
struct Target {
  int multiprocessors;
  int architecture; // as compiled: 80 for compute_80 PTX on any GPU
  bool has_wgmma;
};

} // namespace gemm
