// A sum for each block: a grid-stride loop, then shuffles and shared memory.
// run: grid=3 block=256
// args: i32:2500 x=f32*2500/0..1 f32[3]
// timed: grid=2112 i32:134217728 f32[134217728] f32[2112]
#include "../kit.h"

KERNEL timed_reduction(int n, const float *__restrict x, float *__restrict sums) {
  float sum = 0;
  for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) sum += x[i];
  sum = block_reduce(sum, [](float a, float b) { return a + b; });
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
