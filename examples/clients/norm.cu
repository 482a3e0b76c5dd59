// The length of a vector, for clang-cuda to build.
#include <cmath>
#include <cstdio>

__global__ void sum_squares(const float *x, int n, float *total) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * x[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

static bool failed(cudaError_t error) {
  if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error));
  return error != cudaSuccess;
}

int main() {
  const int n = 10000;
  float *x;
  if (failed(cudaMallocManaged(&x, (n + 1) * sizeof *x))) return 1;
  for (int i = 0; i <= n; i++) x[i] = i < n ? 3 : 0;
  sum_squares<<<8, 128>>>(x, n, x + n);
  if (failed(cudaGetLastError()) || failed(cudaDeviceSynchronize())) return 1;
  printf("%g\n", std::sqrt(x[n])); // 300
}
