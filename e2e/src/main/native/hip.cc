// A stand-in for the HIP runtime, which simulates one AMD GPU on the CPU.
//
// SIMULATED_HIP is "ADDRESS MACHINE [FAULT]": the GPU's PCI address, the number that code objects
// for its processor have in e_flags, and one of wrong-result, crash and hang.

#include <elf.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int NO_DEVICE = 100, NO_BINARY_FOR_GPU = 209, NOT_FOUND = 500;

char address[32], fault[32];
unsigned machine;

}  // namespace

extern "C" {

int hipInit(unsigned) {
  const char *description = getenv("SIMULATED_HIP");
  bool described = description && sscanf(description, "%31s %x %31s", address, &machine, fault) >= 2;
  return described ? 0 : NO_DEVICE;
}

int hipSetDevice(int) { return 0; }

int hipDeviceGetPCIBusId(char *out, int length, int) {
  snprintf(out, length, "%s", address);
  return 0;
}

int hipModuleLoadData(const void **module, const void *image) {
  auto header = static_cast<const Elf64_Ehdr *>(image);
  *module = image;
  return header->e_machine == EM_AMDGPU && (header->e_flags & 0xff) == machine ? 0 : NO_BINARY_FOR_GPU;
}

int hipModuleGetFunction(const void **function, const void *module, const char *name) {
  char symbol[64];
  int length = snprintf(symbol, sizeof symbol, "%s.kd", name);
  *function = module;
  return memmem(module, static_cast<const Elf64_Ehdr *>(module)->e_shoff, symbol, length) ? 0 : NOT_FOUND;
}

int hipMalloc(void **pointer, size_t bytes) {
  *pointer = malloc(bytes);
  return 0;
}

int hipMemcpyHtoD(void *to, void *from, size_t bytes) {
  memcpy(to, from, bytes);
  return 0;
}

int hipMemcpyDtoH(void *to, void *from, size_t bytes) { return hipMemcpyHtoD(to, from, bytes); }

// Computes what the kernel mix does.
int hipModuleLaunchKernel(void *, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                          unsigned, void *, void **parameters, void **) {
  auto in = *static_cast<uint32_t **>(parameters[0]);
  auto out = *static_cast<uint32_t **>(parameters[1]);
  auto seed = *static_cast<uint64_t *>(parameters[2]);
  for (unsigned i = 0; i < blocks * threads; i++) {
    uint32_t v = (in[i - i % threads + threads - 1 - i % threads] + seed) * 0x9e3779b97f4a7c15ul >> 32;
    float sum = fmaf(v & 0x7ff, v >> 21, 0.5f);
    memcpy(out + i, &sum, sizeof sum);
    out[i] ^= v;
  }
  out[777] += !strcmp(fault, "wrong-result");
  return 0;
}

int hipDeviceSynchronize() {
  if (!strcmp(fault, "crash")) _exit(134);
  while (!strcmp(fault, "hang")) sleep(1);
  return 0;
}
}
