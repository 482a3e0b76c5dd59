// A scan in dynamic shared memory, static shared arrays, and barriers with predicates.
// run: grid=2 block=96 shared=768
// args: x=u32*192 log
#include "../kit.h"

KERNEL shared_barriers(const u32 *x, u64 *out) {
  Log o(out);
  u32 t = global_id();
  DYNAMIC_SHARED(u64, scan);
  __shared__ u8 low[97];
  __shared__ double halves[96];
  u32 l = threadIdx.x;
  scan[l] = x[t];
  low[l] = x[t];
  halves[l] = x[t] * 0.5;
  for (u32 d = 1; d < 96; d *= 2) {
    __syncthreads();
    u64 v = l >= d ? scan[l - d] : 0;
    __syncthreads();
    scan[l] += v;
  }
  o(__syncthreads_count(x[t] & 4));
  o(__syncthreads_and(t != 100));
  o(__syncthreads_or(t == 7));
  o(scan[l], scan[95], low[95 - l], halves[(l + 33) % 96]);
}
