// Gaussian, box and Sobel: their taps, and how their 8-bit sums are rounded.
#include "cuda/separable_f32.cuh"
#include "cuda/separable_u8.cuh"

namespace {

__device__ uint32_t gather_byte(const uint32_t *words, int byte) {
  int selector = 0x40 + 0x11 * byte;
  return __byte_perm(__byte_perm(words[0], words[1], selector), __byte_perm(words[2], words[3], selector),
                     0x5410);
}

// (sum + 32768) >> 16
struct RoundFixedPoint {
  using Out = uint8_t;
  static constexpr uint32_t start = 1 << 15;
  static constexpr int max_radius = MAX_RADIUS;
  __device__ uint32_t operator()(const uint32_t *sums) const { return gather_byte(sums, 2); }
};

// Exact: an odd area keeps the mean at least 1/1922 from a tie, far more than the float's error.
struct RoundMean {
  using Out = uint8_t;
  static constexpr uint32_t start = 0;
  static constexpr int max_radius = MAX_RADIUS;
  float inverse_area;

  __device__ uint32_t operator()(const uint32_t *sums) const {
    uint32_t means[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
      means[i] = fma_on_bits(sums[i], inverse_area, 0);
    return gather_byte(means, 0);
  }
};

struct Saturate {
  using Out = int16_t;
  static constexpr int start = 0;
  static constexpr int max_radius = 3; // wider taps overflow
  __device__ uint32_t operator()(const int *sums) const { return saturate_to_s16x2(sums[0], sums[1]); }
};

} // namespace

cudaError_t gpu_gaussian(const gpu_job *job, gpu_window window, double sigma) {
  if (job->is_f32) {
    float taps[MAX_KSIZE];
    gaussian_taps_f32(window.ksize, sigma, taps);
    return run_separable_f32(*job, window, taps, taps);
  }
  int taps[MAX_KSIZE];
  gaussian_taps_u8(window.ksize, sigma, taps);
  // The one tap that does not fit a byte leaves all others at 0.
  if (taps[window.ksize / 2] == 256)
    return gpu_copy(job);
  return run_separable_u8(*job, window, taps, taps, RoundFixedPoint());
}

cudaError_t gpu_box(const gpu_job *job, gpu_window window) {
  if (job->is_f32) {
    float taps[MAX_KSIZE];
    std::fill_n(taps, window.ksize, 1.0F / window.ksize);
    return run_separable_f32(*job, window, taps, taps);
  }
  int taps[MAX_KSIZE];
  std::fill_n(taps, window.ksize, 1);
  return run_separable_u8(*job, window, taps, taps, RoundMean{1.0F / (window.ksize * window.ksize)});
}

cudaError_t gpu_sobel(const gpu_job *job, gpu_window window, int dx, int dy) {
  int row_taps[MAX_KSIZE];
  int column_taps[MAX_KSIZE];
  sobel_taps(window.ksize, dx, row_taps);
  sobel_taps(window.ksize, dy, column_taps);
  return job->is_f32 ? run_separable_f32(*job, window, row_taps, column_taps)
                     : run_separable_u8(*job, window, row_taps, column_taps, Saturate());
}
