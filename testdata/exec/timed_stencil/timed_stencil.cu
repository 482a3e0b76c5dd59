// A seven-point stencil: each thread walks up one column of a cube.
// run: grid=1,2 block=32,8
// args: i32:12 in=f32*1728/-1..1 f32[1728]
// timed: grid=16,64 i32:512 f32[134217728] f32[134217728]
#include "../kit.h"

KERNEL timed_stencil(int n, const float *__restrict in, float *__restrict out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
    out[i] = __builtin_fmaf(0.1f, around, 0.4f * in[i]);
  }
}
