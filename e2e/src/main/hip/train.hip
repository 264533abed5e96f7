// The demo's HIP program. It declares what it needs of the runtime, so building it takes no ROCm.

struct dim3 {
  unsigned x = 1, y = 1, z = 1;
  dim3(unsigned x) : x(x) {}
};

extern "C" {
int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
int hipMalloc(void **, unsigned long);
int hipDeviceSynchronize();
}

__attribute__((global)) void step(float *weights) { weights[__builtin_amdgcn_workitem_id_x()] *= 0.9f; }

int main() {
  void *weights;
  if (int error = hipMalloc(&weights, 256 * sizeof(float))) return error;
  step<<<1, 256>>>(static_cast<float *>(weights));
  return hipDeviceSynchronize();
}
