#include "gemm.h"

#include "common/cuda_reason.h"
#include "common/gemm_shape.h"
#include "cuda/gemm/gemm.h"

static gpu_gemm_method method_of(const gb_problem *problem) {
  if (problem->out.type == GB_F64)
    return GPU_GEMM_FP64;
  return strcmp(problem->variant, "split") == 0 ? GPU_GEMM_SPLIT : GPU_GEMM_FP32;
}

const char *gemm_prepare(const gb_problem *problem, gb_plan *plan) {
  const gemm_shape shape = gemm_shape_of(problem);
  const gpu_gemm_problem product = {
      .method = method_of(problem),
      .m = shape.m,
      .n = shape.n,
      .k = shape.k,
      .transa = shape.transa,
      .transb = shape.transb,
      .lda = shape.lda,
      .ldb = shape.ldb,
      .ldc = shape.ldc,
      .alpha = shape.alpha,
      .beta = shape.beta,
  };
  gpu_gemm *gemm = NULL;
  cudaError_t error = gpu_gemm_create(&product, &gemm);
  if (error == cudaErrorNotSupported)
    return "needs a GPU of sm_80 or later, and code built for sm_80 or later";
  if (error)
    return cuda_reason(error);

  const char *instruction = gpu_gemm_instruction(gemm);
  plan->state = gemm;
  plan->uses_tensor_cores = strcmp(instruction, "fma") != 0;
  if (plan->uses_tensor_cores)
    plan->note = instruction;
  else if (product.method == GPU_GEMM_SPLIT)
    plan->note = "plain FMA: splitting does not pay at this shape";
  return NULL;
}

const char *gemm_run(const gb_problem *problem, void *state, const gb_buffers *buffers) {
  return cuda_reason(gpu_gemm_enqueue(state, buffers->in[0], buffers->in[1], buffers->out, problem->stream));
}

void gemm_release(void *state) {
  gpu_gemm_destroy(state);
}
