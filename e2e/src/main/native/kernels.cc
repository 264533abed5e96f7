#include "kernels.h"

#include <unistd.h>

#include <cmath>
#include <cstring>

static uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

static void mix(const uint32_t *in, uint32_t *out, uint64_t seed, uint64_t blocks, uint64_t threads) {
  for (uint64_t block = 0; block < blocks; block++, in += threads, out += threads) {
    auto shared = [&](uint64_t thread) { return (uint32_t)scramble(in[threads - 1 - thread] + seed); };
    for (uint64_t thread = 0; thread < threads; thread++) {
      uint32_t v = shared(thread) + 3 * shared(thread ^ 1), bits;
      float product = fmaf(v & 0x7ff, v >> 21, 0.5f);
      memcpy(&bits, &product, sizeof bits);
      out[thread] = v ^ bits;
    }
  }
}

static float decode(uint32_t bits, int exponent_bits, int mantissa_bits) {
  int exponent = bits >> mantissa_bits & ((1 << exponent_bits) - 1);
  int mantissa = (bits & ((1 << mantissa_bits) - 1)) | (exponent ? 1 << mantissa_bits : 0);
  float size = ldexpf(mantissa, exponent - ((1 << (exponent_bits - 1)) - 1) - mantissa_bits);
  return bits >> (exponent_bits + mantissa_bits) ? -size : size;
}

static float element(const std::string &kernel, uint64_t matrix, int i) {
  if (kernel == "product_fp8") return decode(((uint8_t *)matrix)[i], 4, 3);
  if (kernel == "product_fp16") return decode(((uint16_t *)matrix)[i], 5, 10);
  if (kernel == "product_bf16") return decode(((uint16_t *)matrix)[i], 8, 7);
  return decode(((uint32_t *)matrix)[i] >> 13, 8, 10);
}

static void product(const std::string &kernel, uint64_t a, uint64_t b, float *d, uint64_t blocks) {
  const int M = 64, N = 16, K = 32;
  for (int i = 0; i < M * N; i++) {
    float sum = 0;
    for (int k = 0; k < K; k++) sum += element(kernel, a, i / N * K + k) * element(kernel, b, i % N * K + k);
    for (uint64_t block = 0; block < blocks; block++) d[block * M * N + i] = sum;
  }
}

bool run_kernel(const std::string &name, uint64_t blocks, uint64_t threads, void **parameters, bool spoil) {
  auto argument = [&](int i) { return *(uint64_t *)parameters[i]; };
  uint64_t count = blocks * threads;
  uint64_t output = argument(name == "mix" || name == "copy" ? 1 : name == "verify" ? 3 : name[0] == 'p' ? 2 : 0);
  if (!output) return false;
  if (name == "spin") {
    pause();
  } else if (name == "mix") {
    mix((uint32_t *)argument(0), (uint32_t *)output, argument(2), blocks, threads);
  } else if (name == "copy") {
    memcpy((void *)output, (void *)argument(0), count * 16);
  } else if (name == "fill" || name == "verify") {
    uint64_t *words = (uint64_t *)argument(0), seed = argument(1), flip = argument(2);
    bool fill = name == "fill";
    for (uint64_t i = 0; i < count; i++) {
      uint64_t word = scramble(seed + i) ^ flip;
      if (fill) words[i] = word;
      if (words[i] != word) ++*(uint64_t *)output;
    }
  } else {
    product(name, argument(0), argument(1), (float *)output, blocks);
  }
  if (spoil) *(uint8_t *)output ^= 1;
  return true;
}
