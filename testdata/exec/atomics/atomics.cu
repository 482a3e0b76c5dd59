// Atomics of 8 to 64 bits and a CAS loop, whose results do not depend on their order.
// run: grid=3 block=64
// args: x=u32*192 u32[12] u64[4] u8[8] u16[4] f32[2] f64[1]
#include "../kit.h"

KERNEL atomics(const u32 *x, u32 *w, u64 *d, u8 *b, u16 *h, float *f, double *g) {
  u32 t = global_id(), v = x[t];
  __shared__ u32 partial;
  if (threadIdx.x == 0) partial = ~0u;
  __syncthreads();
  atomicAdd(w, v);
  atomicSub(w + 1, v);
  atomicMax(w + 2, v);
  atomicMin((i32 *)w + 3, i32(v));
  atomicOr(w + 4, 1u << v % 64 / 3);
  atomicXor(w + 5, v);
  atomicInc(w + 6, 50);
  atomicDec(w + 7, 70);
  atomicMin(&partial, v);
  u32 old = 0, seen;
  while ((seen = atomicCAS(w + 8, old, (old + 1) * (v | 1) - 1)) != old) old = seen;
  atomicAdd(d, u64(v) << 13);
  atomicMax(d + 1, u64(v) * v);
  atomicMin((i64 *)d + 2, i64(i32(v)) * 999);
  atomicXor(d + 3, u64(v) * 0x123456789);
  __atomic_fetch_add(b + t % 5, u8(v), __ATOMIC_RELAXED);
  __atomic_fetch_max((i8 *)b + 5 + t % 3, i8(v), __ATOMIC_RELAXED);
  __atomic_fetch_sub(h + t % 3, u16(v), __ATOMIC_RELAXED);
  __atomic_fetch_xor(h + 3, u16(v), __ATOMIC_SEQ_CST);
  atomicAdd(f + t % 2, v % 1000 * 0.25f);
  atomicAdd(g, double(v));
  __syncthreads();
  if (threadIdx.x == 0) w[9 + blockIdx.x] = partial;
}
