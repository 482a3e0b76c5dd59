// The softmax of each row, one block to a row.
// run: grid=3 block=256 rtol=1e-5
// args: i32:700 x=f32*2100/-4..4 f32[2100]
// timed: grid=16384 i32:4096 f32[67108864] f32[67108864]
#include "../kit.h"

KERNEL timed_softmax(int n, const float *__restrict x, float *__restrict y) {
  x += u64(blockIdx.x) * n;
  y += u64(blockIdx.x) * n;
  float top = -__builtin_inff(), sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) top = __builtin_fmaxf(top, x[i]);
  top = block_reduce(top, [](float a, float b) { return __builtin_fmaxf(a, b); });
  auto weight = [=](int i) { return fast_exp2((x[i] - top) * 1.44269504f); };
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += weight(i);
  float scale = 1 / block_reduce(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = weight(i) * scale;
}
