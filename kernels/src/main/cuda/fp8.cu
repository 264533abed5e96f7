// The fp8 (e4m3) product. WMMA has no fp8.
#include "product.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// Hopper reaches its fp8 tensor cores only through wgmma; it runs an fp8 mma as fp16.

// wgmma reads tiles of 8 rows by 16 bytes. Here they lie 128 bytes apart along K, and 256 across.
__device__ void stage(unsigned char *tiles, const unsigned char *matrix, int rows) {
  for (int i = threadIdx.x; i < rows * K; i += blockDim.x) {
    int row = i / K, k = i % K;
    tiles[row / 8 * 256 + k / 16 * 128 + row % 8 * 16 + k % 16] = matrix[i];
  }
}

__device__ unsigned long long descriptor(const unsigned char *tiles) {
  return (__cvta_generic_to_shared(tiles) & 0x3ffff) >> 4 | (128ull >> 4) << 16 | (256ull >> 4) << 32;
}

extern "C" __global__ void product_fp8(const unsigned char *a, const unsigned char *b, float *d) {
  __shared__ __align__(128) unsigned char left[M * K], right[N * K];
  stage(left, a, M);
  stage(right, b, N);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  for (int column = 0; column < N; column += 8) {
    float sum[4] = {};
    asm volatile(
        "wgmma.fence.sync.aligned;\n"
        "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%0, %1, %2, %3}, %4, %5, 1, 1, 1;\n"
        "wgmma.commit_group.sync.aligned;\n"
        "wgmma.wait_group.sync.aligned 0;"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "l"(descriptor(left)), "l"(descriptor(right + column * K))
        : "memory");
    store_fragment(d, column, sum);
  }
}

#else

extern "C" __global__ void product_fp8(const unsigned *a, const unsigned *b, float *d) {
  constexpr int WORDS = K / 4;
  int group = threadIdx.x % 32 / 4, word = threadIdx.x % 4;
  const unsigned *upper = a + (threadIdx.x / 32 * 16 + group) * WORDS + word;
  const unsigned *lower = upper + 8 * WORDS;
  for (int column = 0; column < N; column += 8) {
    const unsigned *right = b + (column + group) * WORDS + word;
    float sum[4] = {};
    asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[4]), "r"(lower[4]), "r"(right[0]), "r"(right[4]));
    store_fragment(d, column, sum);
  }
}

#endif
