// An operand's way from global to shared memory, a slab at a time, with zeros past the last k. A loader's
// `fetch` starts on a slab that nobody reads any more, and its `deposit` completes it.
#pragma once

#include "matrix.cuh"

#include <algorithm>
#include <cuda_pipeline_primitives.h>

namespace gemm {

// For a whole warp. The shuffle changes nothing, but keeps the compiler from deriving the value in each slab.
template <class T> __device__ T computed_once(T value) {
  return __shfl_sync(~0U, value, threadIdx.x);
}

// Vectors are the fastest at an aligned pitch, and elements at any other.
enum class Reads { vectors, elements };

// DEPTH steps of k of LINES lines in shared memory, step by step. The steps that one read brings are skewed
// against the next, so that lanes which transpose neighbouring reads store to different banks.
template <class T, int LINES, int DEPTH, Reads READS> struct alignas(16) Slab {
  static constexpr int ALL_BANKS = 128 / sizeof(T), RUN = READS == Reads::vectors ? Vector<T>::SIZE : 1;
  static constexpr int SKEW = std::max(ALL_BANKS / (DEPTH / RUN), Vector<T>::SIZE);
  static_assert(SKEW % Vector<T>::SIZE == 0);
  T elements[DEPTH * LINES + DEPTH / RUN * SKEW];

  __device__ static constexpr int offset(unsigned k) { return k * LINES + k / RUN * SKEW; }
  __device__ T *step(int k) { return elements + offset(k); }
  __device__ const T *step(int k) const { return elements + offset(k); }
};

template <class T, int LINES, int DEPTH, int THREADS, Reads READS> class SlabLoader;

// Through registers.
template <class T, int LINES, int DEPTH, int THREADS>
class SlabLoader<T, LINES, DEPTH, THREADS, Reads::vectors> {
  using V = Vector<T>;
  using Shared = Slab<T, LINES, DEPTH, Reads::vectors>;
  static constexpr int COUNT = LINES * DEPTH / V::SIZE / THREADS;
  static_assert(COUNT * V::SIZE * THREADS == LINES * DEPTH && THREADS * V::SIZE % LINES == 0);

  // From one of a thread's vectors to its next.
  static constexpr int LINE_GAP = THREADS * V::SIZE / DEPTH;
  static constexpr int K_GAP = THREADS * V::SIZE / LINES;
  static_assert(K_GAP % V::SIZE == 0);

  bool along_k;
  bool whole; // every line is there, and aligned
  const T *source;
  size_t vector_gap, slab_gap;
  int line, k; // of this thread's first vector, within the slab
  int lines_left;
  V staged[COUNT];

  __device__ int elements_inside(int i, int k_left) const {
    if (along_k)
      return i * LINE_GAP < lines_left ? k_left - k : 0;
    return k + i * K_GAP < k_left ? lines_left : 0;
  }

public:
  __device__ SlabLoader(const Operand<T> &from, int first_line, int first_k)
      : along_k(from.along_k), whole(from.aligned && from.lines - first_line >= LINES),
        vector_gap((along_k ? LINE_GAP : K_GAP) * from.pitch), slab_gap(DEPTH * from.k_stride()) {
    int element = threadIdx.x * V::SIZE;
    line = along_k ? element / DEPTH : element % LINES;
    k = along_k ? element % DEPTH : element / LINES;
    lines_left = from.lines - first_line - line;
    source = from.address(first_line + line, first_k + k);
  }

  __device__ bool is_whole() const { return whole; }

  __device__ void fetch_whole() {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      staged[i] = *reinterpret_cast<const V *>(source + i * vector_gap);
    source += slab_gap;
  }

  __device__ void fetch(Shared &, int k_left) {
    if (whole && k_left >= DEPTH)
      return fetch_whole();
    const T *vector = source;
#pragma unroll
    for (int i = 0; i < COUNT; i++, vector += vector_gap) {
      asm("" : "+l"(vector)); // or each element's address is computed afresh
      int inside = elements_inside(i, k_left);
#pragma unroll
      for (int j = 0; j < V::SIZE; j++)
        staged[i].at[j] = j < inside ? __ldg(vector + j) : 0;
    }
    source += slab_gap;
  }

  __device__ void deposit(Shared &slab) const {
    T *first = slab.step(k) + line;
    if (along_k) {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
#pragma unroll
        for (int j = 0; j < V::SIZE; j++)
          first[j * LINES + i * LINE_GAP] = staged[i].at[j];
    } else {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        *reinterpret_cast<V *>(first + Shared::offset(i * K_GAP)) = staged[i];
    }
  }
};

// Straight to shared memory, neighbouring lanes taking neighbouring elements. The first slab is the short
// one, so that the others need no branch and their many reads can be spread among the arithmetic.
template <class T, int LINES, int DEPTH, int THREADS>
class SlabLoader<T, LINES, DEPTH, THREADS, Reads::elements> {
  using Shared = Slab<T, LINES, DEPTH, Reads::elements>;
  // A thread's elements share one k.
  static constexpr int LINE_GAP = THREADS / DEPTH, COUNT = LINES / LINE_GAP,
                       SHARE = divide_up(COUNT, DEPTH / 2);
  static_assert(LINE_GAP * DEPTH == THREADS && COUNT * LINE_GAP == LINES);

  const char *source;
  size_t line_gap, k_gap, slab_gap; // bytes
  int k, target;
  unsigned to; // in the slab under way
  int inside;  // how many of its elements lie on a line of the operand

public:
  __device__ SlabLoader(const Operand<T> &from, int first_line, int first_k)
      : line_gap(computed_once(LINE_GAP * from.line_stride() * sizeof(T))),
        k_gap(from.k_stride() * sizeof(T)), slab_gap(computed_once(DEPTH * k_gap - (COUNT - 1) * line_gap)) {
    int line = from.along_k ? threadIdx.x / DEPTH : threadIdx.x % LINE_GAP;
    k = from.along_k ? threadIdx.x % DEPTH : threadIdx.x / LINE_GAP;
    inside = divide_up(max(from.lines - first_line - line, 0), LINE_GAP);
    source = reinterpret_cast<const char *>(from.address(first_line + line, first_k + k));
    target = Shared::offset(k) + line;
  }

  // The first slab.
  __device__ void fetch(Shared &slab, int k_left) {
    int depth = (k_left - 1) % DEPTH + 1;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      if (T *place = slab.elements + target + i * LINE_GAP; i < inside && k < depth)
        __pipeline_memcpy_async(place, source + i * line_gap, sizeof(T));
      else
        *place = 0;
    source += depth * k_gap;
  }

  // A share of a later slab in each of the first steps. Lines past the last give only results that are
  // dropped, so they may hold anything.
  __device__ void fetch_share(Shared &slab, int k_left, int step) {
    if (step == 0) {
      inside = k_left > 0 ? inside : 0;
      to = __cvta_generic_to_shared(slab.elements + target);
    }
#pragma unroll
    for (int i = step * SHARE; i < min((step + 1) * SHARE, COUNT); i++) {
      asm volatile("" : "+l"(source), "+r"(to)); // or each element's address is computed afresh
      if (i < inside)
        __pipeline_memcpy_async(__cvta_shared_to_generic(to + i * LINE_GAP * sizeof(T)), source, sizeof(T));
      source += i < COUNT - 1 ? line_gap : slab_gap;
    }
  }

  __device__ void deposit(Shared &) const {
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }
};

} // namespace gemm
