// The fp16, bf16 or tf32 product. WMMA hides the register layouts, which differ by architecture.
#include <mma.h>

#include "product.cuh"

using namespace nvcuda::wmma;

#if defined(FORMAT_fp16)
#define PRODUCT product_fp16
using Stored = __half;
using Operand = __half;
constexpr int STEP = 16;
#elif defined(FORMAT_bf16)
#define PRODUCT product_bf16
using Stored = __nv_bfloat16;
using Operand = __nv_bfloat16;
constexpr int STEP = 16;
#elif defined(FORMAT_tf32)
#define PRODUCT product_tf32
using Stored = float;
using Operand = precision::tf32;
constexpr int STEP = 8;
#endif

extern "C" __global__ void PRODUCT(const Stored *a, const Stored *b, float *d) {
  int row = threadIdx.x / 32 * 16;
  fragment<matrix_a, 16, 16, STEP, Operand, row_major> left;
  fragment<matrix_b, 16, 16, STEP, Operand, col_major> right;
  fragment<accumulator, 16, 16, STEP, float> sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < K; k += STEP) {
    load_matrix_sync(left, a + row * K + k, K);
    load_matrix_sync(right, b + k, K);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(own_result(d) + row * N, sum, N, mem_row_major);
}
