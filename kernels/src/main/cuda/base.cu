// The kernels that every GPU runs. Each parameter is 64 bits wide, so that one launcher serves all.
// The agent computes the same functions on the host and compares.

using u32 = unsigned int;
using u64 = unsigned long long;

constexpr int BLOCK = 256;

// The finalizer of SplitMix64: each bit of the input decides every bit of the output.
__device__ u64 scramble(u64 x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
  return x ^ (x >> 31);
}

__device__ u64 thread_index() { return (u64)blockIdx.x * BLOCK + threadIdx.x; }

// Sends each word through integer arithmetic, shared memory, a warp shuffle and a float FMA.
// The FMA's operands are small enough for its result to be exact.
extern "C" __global__ void mix(const u32 *in, u32 *out, u64 seed) {
  __shared__ u32 tile[BLOCK];
  tile[threadIdx.x] = (u32)scramble(in[thread_index()] + seed);
  __syncthreads();
  u32 v = tile[BLOCK - 1 - threadIdx.x];
  v += 3 * __shfl_xor_sync(~0u, v, 1);
  out[thread_index()] = v ^ __float_as_uint(fmaf(v & 0x7ff, v >> 21, 0.5f));
}

// Each word depends on its address, so a stuck address line shows as well as a stuck cell.
extern "C" __global__ void fill(u64 *words, u64 seed, u64 flip) {
  words[thread_index()] = scramble(seed + thread_index()) ^ flip;
}

// Counts the words that differ from what fill wrote.
extern "C" __global__ void verify(const u64 *words, u64 seed, u64 flip, u64 *wrong) {
  u64 i = thread_index();
  if (words[i] != (scramble(seed + i) ^ flip)) atomicAdd(wrong, 1ull);
}

// Moves 16 bytes a thread.
extern "C" __global__ void copy(const uint4 *__restrict__ from, uint4 *__restrict__ to) {
  to[thread_index()] = from[thread_index()];
}

// For `probe --provoke hang`. It does end, in case nothing kills its process.
extern "C" __global__ void spin(u64 cycles) {
  for (long long start = clock64(); (u64)(clock64() - start) < cycles;) {
  }
}
