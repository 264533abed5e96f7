// One HIP kernel, with the few declarations that clang needs in place of ROCm's headers.

struct dim3 {
  unsigned x = 1, y = 1, z = 1;
};

extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);

extern "C" __attribute__((global)) void probe(unsigned *out) { *out = 42; }
