// Large GEMMs beside cuBLAS SGEMM: the split's error, inputs that it cannot represent, and a C that is cut
// up.
#include "cuda/gemm/gemm.h"
#include "support.h"

#include <cublas_v2.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

// Large enough for tensor cores to pay, and a multiple of no tile.
static const gpu_gemm_problem large = {GPU_GEMM_SPLIT, .m = 1900, .n = 2050, .k = 521, .alpha = 1};

static cublasHandle_t cublas;
static GRand *generator;

// Element `step` of a row of op(A), which is operand 0, or of a column of op(B).
typedef float Element(int operand, int line, int step);

typedef struct Matrices {
  size_t counts[3];
  float *values[3]; // A, B, and C before the call
} Matrices;

typedef struct Reference {
  size_t count;
  double *exact, *magnitude; // the latter from the absolute values of everything
} Reference;

static float signed_element(int operand G_GNUC_UNUSED, int line G_GNUC_UNUSED, int step G_GNUC_UNUSED) {
  return (float)g_rand_double_range(generator, -1, 1);
}

static float positive_element(int operand, int line, int step) {
  return fabsf(signed_element(operand, line, step));
}

static float wide_element(int operand, int line, int step) {
  return signed_element(operand, line, step) * powf(10, (float)(line % 41 - 20));
}

// Subnormal rows, rows near FLT_MAX and zero rows, against columns that bring most products into range.
static float extreme_element(int operand, int line, int step) {
  static const float scales[2][3] = {{1e-39F, 3e38F, 0}, {1e30F, 1e-30F, 0}};
  return signed_element(operand, line, step) * scales[operand][line % 3];
}

// In the first 300 lines, the small elements of one operand meet the large ones of the other.
static float uneven_element(int operand, int line, int step) {
  float range = line % 2 ? 1e4F : 1e30F;
  float scale = line >= 300 ? 1 : step % 2 == operand ? range : 1 / range;
  return signed_element(operand, line, step) * scale;
}

// One column's only term is an element far below the rest of its row.
static float needle_element(int operand, int line, int step) {
  float value = signed_element(operand, line, step);
  if (operand == 0)
    return line == 777 && step == 100 ? value * 1e-9F : value;
  return line == 1234 && step != 100 ? 0 : value;
}

static float nonfinite_element(int operand, int line, int step) {
  static const float specials[] = {INFINITY, -INFINITY, NAN};
  return line % 500 == 7 && step == line % 97 + operand ? specials[line % 3]
                                                        : signed_element(operand, line, step);
}

static float *make_operand(int operand, int lines, int k, bool along_k, size_t pitch, Element *element,
                           size_t *count) {
  *count = pitch * (along_k ? lines : k);
  float *values = g_new0(float, *count);
  for (int line = 0; line < lines; line++)
    for (int step = 0; step < k; step++)
      values[along_k ? line * pitch + step : step * pitch + line] = element(operand, line, step);
  return values;
}

static Matrices make_matrices(const gpu_gemm_problem *p, Element *element) {
  Matrices matrices;
  matrices.values[0] = make_operand(0, p->m, p->k, !p->transa, p->lda, element, &matrices.counts[0]);
  matrices.values[1] = make_operand(1, p->n, p->k, p->transb, p->ldb, element, &matrices.counts[1]);
  matrices.values[2] = make_operand(2, p->m, p->n, true, p->ldc, signed_element, &matrices.counts[2]);
  return matrices;
}

static void *upload(const void *values, size_t bytes) {
  void *device = NULL;
  assert_int_equal(cudaMalloc(&device, bytes), cudaSuccess);
  assert_int_equal(cudaMemcpy(device, values, bytes, cudaMemcpyHostToDevice), cudaSuccess);
  return device;
}

// Returns C and frees all three.
static void *download(void *device[3], size_t bytes) {
  void *c = g_malloc(bytes);
  assert_int_equal(cudaMemcpy(c, device[2], bytes, cudaMemcpyDeviceToHost), cudaSuccess);
  for (int i = 0; i < 3; i++)
    cudaFree(device[i]);
  return c;
}

static void run_cublas(const gpu_gemm_problem *p, cudaDataType type, const void *alpha, const void *beta,
                       void *device[3]) {
  assert_int_equal(cublasGemmEx(cublas, p->transb ? CUBLAS_OP_T : CUBLAS_OP_N,
                                p->transa ? CUBLAS_OP_T : CUBLAS_OP_N, p->n, p->m, p->k, alpha, device[1],
                                type, (int)p->ldb, device[0], type, (int)p->lda, beta, device[2], type,
                                (int)p->ldc, type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT),
                   CUBLAS_STATUS_SUCCESS);
}

static double *multiply_in_double(const gpu_gemm_problem *p, const Matrices *matrices, bool absolute) {
  void *device[3];
  for (int i = 0; i < 3; i++) {
    g_autofree double *values = g_new(double, matrices->counts[i]);
    for (size_t j = 0; j < matrices->counts[i]; j++)
      values[j] = absolute ? fabsf(matrices->values[i][j]) : matrices->values[i][j];
    device[i] = upload(values, matrices->counts[i] * sizeof(double));
  }
  double alpha = absolute ? fabs(p->alpha) : p->alpha;
  double beta = absolute ? fabs(p->beta) : p->beta;
  run_cublas(p, CUDA_R_64F, &alpha, &beta, device);
  return download(device, matrices->counts[2] * sizeof(double));
}

// By cuBLAS if `plan` is NULL.
static float *multiply_in_float(const gpu_gemm_problem *p, const Matrices *matrices, const gpu_gemm *plan) {
  void *device[3];
  for (int i = 0; i < 3; i++)
    device[i] = upload(matrices->values[i], matrices->counts[i] * sizeof(float));
  if (plan)
    assert_int_equal(gpu_gemm_enqueue(plan, device[0], device[1], device[2], NULL), cudaSuccess);
  else
    run_cublas(p, CUDA_R_32F, &(float){(float)p->alpha}, &(float){(float)p->beta}, device);
  return download(device, matrices->counts[2] * sizeof(float));
}

// Against |A|·|B|. A NaN or infinity that the input holds must come through; overflow has no one answer.
static double largest_error(const Reference *reference, const float *c, int k) {
  double largest = 0;
  for (size_t i = 0; i < reference->count; i++) {
    double exact = reference->exact[i];
    double error = 0;
    if (!isfinite(exact))
      error = (isnan(exact) ? isnan(c[i]) : c[i] == exact) ? 0 : INFINITY;
    else if (reference->magnitude[i] < FLT_MAX / 2)
      error = isnan(c[i]) ? INFINITY : fabs(c[i] - exact) / (reference->magnitude[i] + (double)k * FLT_MIN);
    largest = error > largest ? error : largest;
  }
  return largest;
}

// Returns whether the tensor cores took part.
static bool check_error(gpu_gemm_problem p, int pad, Element *element) {
  p.lda = (p.transa ? p.m : p.k) + pad;
  p.ldb = (p.transb ? p.k : p.n) + pad;
  p.ldc = p.n + pad;
  gpu_gemm *plan = NULL;
  assert_int_equal(gpu_gemm_create(&p, &plan), cudaSuccess);
  const char *instruction = gpu_gemm_instruction(plan);
  Matrices matrices = make_matrices(&p, element);
  g_autofree double *exact = multiply_in_double(&p, &matrices, false);
  g_autofree double *magnitude = multiply_in_double(&p, &matrices, true);
  g_autofree float *sgemm = multiply_in_float(&p, &matrices, NULL);
  g_autofree float *ours = multiply_in_float(&p, &matrices, plan);
  for (int i = 0; i < 3; i++)
    g_free(matrices.values[i]);
  gpu_gemm_destroy(plan);

  Reference reference = {matrices.counts[2], exact, magnitude};
  double sgemm_error = largest_error(&reference, sgemm, p.k);
  double our_error = largest_error(&reference, ours, p.k);
  print_message("%dx%dx%d by %s: error %.2g, SGEMM's %.2g\n", p.m, p.n, p.k, instruction, our_error,
                sgemm_error);
  assert_true(sgemm_error < 1e-4);
  assert_true(our_error <= 2 * sgemm_error);
  return strcmp(instruction, "fma") != 0;
}

static void is_as_accurate_as_sgemm(void **state G_GNUC_UNUSED) {
  Element *elements[] = {signed_element, positive_element, wide_element};
  for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
    assert_true(check_error(large, 0, elements[i]));
    for (int n = 128; n <= 1024; n *= 2)
      check_error((gpu_gemm_problem){GPU_GEMM_SPLIT, n, n, n, .alpha = 1}, 0, elements[i]);
  }
}

// Here cuBLAS cuts k into slices, which beats a plain running sum.
static void stays_accurate_over_a_long_sum(void **state G_GNUC_UNUSED) {
  check_error((gpu_gemm_problem){GPU_GEMM_SPLIT, 896, 896, 8192, .alpha = 1}, 0, positive_element);
}

static void takes_every_layout(void **state G_GNUC_UNUSED) {
  for (int layout = 0; layout < 4; layout++) {
    gpu_gemm_problem problem = large;
    problem.transa = layout & 1;
    problem.transb = layout & 2;
    problem.alpha = -0.75;
    problem.beta = 0.5;
    assert_true(check_error(problem, layout, signed_element));
  }
}

// Two rows and columns more than whole rounds of the largest tile, at aligned pitches and others.
static void multiplies_the_pieces_of_a_cut(void **state G_GNUC_UNUSED) {
  for (int layout = 0; layout < 4; layout++)
    for (int pad = 0; pad <= 2; pad += 2)
      assert_false(check_error(
          (gpu_gemm_problem){GPU_GEMM_FP32, 2050, 2050, 522, layout & 1, layout & 2, .alpha = 2, .beta = -1},
          pad, signed_element));
}

static void reaches_both_ends_of_the_range(void **state G_GNUC_UNUSED) {
  assert_true(check_error(large, 0, extreme_element));
}

// With beta, a tile that was both written and repaired would show.
static void repairs_what_it_cannot_represent(void **state G_GNUC_UNUSED) {
  gpu_gemm_problem accumulating = large;
  accumulating.beta = 1;
  assert_true(check_error(accumulating, 0, uneven_element));
  assert_true(check_error(large, 0, needle_element));
  assert_true(check_error(large, 0, nonfinite_element));
}

int main(void) {
  gpu_gemm *probe = NULL;
  cudaError_t error = gpu_gemm_create(&large, &probe);
  gpu_gemm_destroy(probe);
  int devices = 0;
  if (cudaGetDeviceCount(&devices) || devices == 0 || error == cudaErrorNotSupported) {
    printf("skipped: needs a GPU and code of sm_80 or later (%s)\n", cudaGetErrorString(error));
    return EXIT_SKIPPED;
  }
  if (cublasCreate(&cublas) != CUBLAS_STATUS_SUCCESS)
    g_error("cannot start cuBLAS");
  generator = g_rand_new_with_seed(1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(is_as_accurate_as_sgemm),
      cmocka_unit_test(stays_accurate_over_a_long_sum),
      cmocka_unit_test(takes_every_layout),
      cmocka_unit_test(multiplies_the_pieces_of_a_cut),
      cmocka_unit_test(reaches_both_ends_of_the_range),
      cmocka_unit_test(repairs_what_it_cannot_represent),
  };
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  g_rand_free(generator);
  cublasDestroy(cublas);
  return failures;
}
