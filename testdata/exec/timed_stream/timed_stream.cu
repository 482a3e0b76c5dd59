// The STREAM triad, four floats at a time, in a grid-stride loop.
// run: grid=2 block=256
// args: i32:600 f32:1.5 b=f32*2400/-1..1 c=f32*2400/-1..1 f32[2400]
// timed: grid=4224 i32:16777216 f32:1.5 f32[67108864] f32[67108864] f32[67108864]
#include "../kit.h"

typedef vec<float, 4> f32x4;
KERNEL timed_stream(int n, float scale, const f32x4 *__restrict b, const f32x4 *__restrict c, f32x4 *__restrict a) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) a[i] = b[i] + scale * c[i];
}
