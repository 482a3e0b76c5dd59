// The CUDA built-ins that the cases use, on top of the fibres of native.cc.
#pragma once
#include <math.h>
#define __global__
#define __device__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("smem")))
#define DYNAMIC_SHARED(T, name) T *name = (T *)native_dynamic
#define CLUSTER(...)

struct Dim {
  u32 x, y, z;
};
extern Dim threadIdx, blockIdx, blockDim, gridDim;
extern char native_dynamic[];
extern "C" void native_invoke(void **args);
void native_logged(u64 *at);
void native_yield();
u32 native_lane();
u32 native_barrier(u32 id, u32 threads, bool vote); // the number of true votes
const u64 *native_exchange(u32 mask, u64 value);    // every named lane's value
void *native_map(void *p, u32 rank);
u32 cluster_rank();
u32 cluster_size();
void cluster_sync();
template <class T> T *cluster_map(T *p, u32 rank) { return (T *)native_map(p, rank); }

inline u32 native_threads() { return blockDim.x * blockDim.y * blockDim.z; }
inline void named_barrier(u32 id, u32 threads) { native_barrier(id, threads, false); }
inline int __syncthreads_count(int p) { return native_barrier(0, native_threads(), p); }
inline int __syncthreads_and(int p) { return __syncthreads_count(!p) == 0; }
inline int __syncthreads_or(int p) { return __syncthreads_count(p) != 0; }
#define __syncthreads() void(__syncthreads_count(0))
inline void __syncwarp(u32 mask = ~0u) { native_exchange(mask, 0); }
inline void __threadfence() {}
inline float fast_exp2(float x) { return exp2f(x); }
inline float fast_rsqrt(float x) { return 1 / sqrtf(x); }

template <class T> const u64 *native_share(u32 mask, T v) {
  u64 raw = 0;
  __builtin_memcpy(&raw, &v, sizeof v);
  return native_exchange(mask, raw);
}
template <class T> T native_read(u32 mask, T v, u32 lane) {
  if (!(mask >> lane & 1)) __builtin_trap(); // undefined on a device
  __builtin_memcpy(&v, native_share(mask, v) + lane, sizeof v);
  return v;
}
template <class T> T __shfl_sync(u32 m, T v, int from, u32 w = 32) {
  return native_read(m, v, native_lane() / w * w + u32(from) % w);
}
template <class T> T __shfl_up_sync(u32 m, T v, u32 d, u32 w = 32) {
  u32 l = native_lane();
  return native_read(m, v, l % w >= d ? l - d : l);
}
template <class T> T __shfl_down_sync(u32 m, T v, u32 d, u32 w = 32) {
  u32 l = native_lane();
  return native_read(m, v, l % w + d < w ? l + d : l);
}
template <class T> T __shfl_xor_sync(u32 m, T v, u32 x, u32 w = 32) {
  u32 l = native_lane();
  return native_read(m, v, (l ^ x) / w <= l / w ? l ^ x : l);
}
template <class T> u32 __match_any_sync(u32 m, T v) {
  const u64 *all = native_share(m, v);
  u32 same = 0;
  for (u32 l = 0; l < 32; l++) same |= u32(all[l] == all[native_lane()]) << l;
  return same & m;
}
template <class T> u32 __match_all_sync(u32 m, T v, int *p) { return (*p = __match_any_sync(m, v) == m) ? m : 0; }
inline u32 __ballot_sync(u32 m, int p) {
  u32 same = __match_any_sync(m, p != 0);
  return p ? same : m & ~same;
}
inline int __any_sync(u32 m, int p) { return __ballot_sync(m, p) != 0; }
inline int __all_sync(u32 m, int p) { return __ballot_sync(m, p) == m; }
inline int __uni_sync(u32 m, int p) { return __match_any_sync(m, p != 0) == m; }

#define ATOMIC(name, result)                                                                                           \
  template <class T> T atomic##name(T *p, __typeof__(*p) b) {                                                          \
    native_yield();                                                                                                    \
    T a = *p;                                                                                                          \
    *p = result;                                                                                                       \
    return a;                                                                                                          \
  }
#define REDUCE(name, result)                                                                                           \
  template <class T> T __reduce_##name##_sync(u32 m, T v) {                                                            \
    const u64 *all = native_share(m, v);                                                                               \
    T a = v;                                                                                                           \
    for (u32 l = 0; l < 32; l++)                                                                                       \
      if (T b = all[l]; l != native_lane() && m >> l & 1) a = result;                                                  \
    return a;                                                                                                          \
  }
REDUCE(add, u32(a) + u32(b))
REDUCE(min, a < b ? a : b)
REDUCE(max, a > b ? a : b)
REDUCE(and, a &b)
REDUCE(or, a | b)
REDUCE(xor, a ^ b)
ATOMIC(Add, a + b)
ATOMIC(Sub, a - b)
ATOMIC(Min, a < b ? a : b)
ATOMIC(Max, a > b ? a : b)
ATOMIC(And, a &b)
ATOMIC(Or, a | b)
ATOMIC(Xor, a ^ b)
ATOMIC(Exch, b)
ATOMIC(Inc, a >= b ? 0 : a + 1)
ATOMIC(Dec, a == 0 || a > b ? b : a - 1)
template <class T> T atomicCAS(T *p, __typeof__(*p) old, __typeof__(*p) v) {
  native_yield();
  T a = *p;
  if (a == old) *p = v;
  return a;
}

// Calls a kernel with its own copy of each parameter.
template <class... P> void native_call(void (*kernel)(P...), void **args, const u32 *sizes) {
  int i = 0, j = 0;
  if (((sizeof(P) != sizes[j++]) || ...) || sizes[j]) __builtin_trap();
  [&]<class... Q>(Q *...p) { kernel(*p...); }((P *)args[i++]...);
}
