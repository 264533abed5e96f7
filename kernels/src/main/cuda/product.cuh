// Every tensor-core kernel is `product_FORMAT(a, b, d)`. Each block of four warps multiplies the same
// A (M x K, by rows) and B (K x N, by columns), and writes its own D (M x N floats, by rows).
#pragma once

constexpr int M = 64, N = 16, K = 32;

__device__ inline float *own_result(float *d) { return d + blockIdx.x * M * N; }

// Stores a thread's part of a 64 x 8 result, in the layout that mma and wgmma share.
__device__ inline void store_fragment(float *d, int first_column, const float (&sum)[4]) {
  int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
  float *at = own_result(d) + row * N + first_column + threadIdx.x % 4 * 2;
  at[0] = sum[0];
  at[1] = sum[1];
  at[8 * N] = sum[2];
  at[8 * N + 1] = sum[3];
}
