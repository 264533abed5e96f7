// The workload in the demo's and the tests' images.
#include <cstdio>

__global__ void square(int *value) { *value *= *value; }

int main() {
  int value = 7, *device;
  cudaError_t error = cudaMalloc(&device, sizeof value);
  if (!error) error = cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  if (!error) square<<<1, 1>>>(device);
  if (!error) error = cudaGetLastError();
  if (!error) error = cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  if (error) {
    fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    return 1;
  }
  printf("7 squared is %d\n", value);
  return value != 49;
}
