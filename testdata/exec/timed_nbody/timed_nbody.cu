// All-pairs gravity, with the bodies staged through shared memory.
// run: grid=2 block=128 rtol=1e-3 atol=1e-3
// args: i32:256 bodies=f32*1024/0..1 f32[1024]
// timed: grid=1056 i32:135168 f32[540672] f32[540672]
#include "../kit.h"

struct alignas(16) Body {
  float x, y, z, mass;
};
constexpr int tile = 128;
KERNEL timed_nbody(int n, const Body *__restrict bodies, Body *__restrict pull) {
  __shared__ Body staged[tile];
  Body me = bodies[global_id()], sum = {};
  for (int first = 0; first < n; first += tile) {
    staged[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < tile; j++) {
      float x = staged[j].x - me.x, y = staged[j].y - me.y, z = staged[j].z - me.z;
      float inverse = fast_rsqrt(__builtin_fmaf(x, x, __builtin_fmaf(y, y, __builtin_fmaf(z, z, 0.01f))));
      float strength = staged[j].mass * inverse * inverse * inverse;
      sum = {__builtin_fmaf(x, strength, sum.x), __builtin_fmaf(y, strength, sum.y), __builtin_fmaf(z, strength, sum.z)};
    }
    __syncthreads();
  }
  pull[global_id()] = sum;
}
