// Shared by every case. One source builds for the device and, with -DNATIVE, for the host, where
// native.cc runs its threads as fibres to give the right answers.
#pragma once
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef _Float16 f16;
typedef __bf16 bf16;
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));

#ifdef NATIVE
#include "native.h"
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#include <__clang_cuda_builtin_vars.h>
#define DYNAMIC_SHARED(T, name) extern __shared__ __attribute__((aligned(16))) T name[]
#define CLUSTER(...) __attribute__((cluster_dims(__VA_ARGS__)))
#endif

#define KERNEL extern "C" __global__ void
#define FN __device__ inline
#define NOINLINE __device__ __attribute__((noinline))
#define FOR(i, n) for (u32 i = 0; i < (n); i++)
#define ALL 0xffffffffu

#ifndef NATIVE
#include "builtins.h"
FN u32 cluster_rank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
FN u32 cluster_size() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }
FN void cluster_sync() {
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
}
template <class T> FN T *cluster_map(T *p, u32 rank) { return (T *)__nvvm_mapa(p, rank); }
FN void named_barrier(u32 id, u32 threads) { __nvvm_barrier_sync_cnt(id, threads); }
#endif

FN u32 local_id() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
FN u32 block_id() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
FN u32 block_size() { return blockDim.x * blockDim.y * blockDim.z; }
FN u32 global_id() { return block_id() * block_size() + local_id(); }

// Combines v over a block of whole warps, and gives every thread the result.
template <class Combine> FN float block_reduce(float v, Combine combine) {
  __shared__ float of_warp[32];
  for (u32 distance = 16; distance; distance /= 2) v = combine(v, __shfl_xor_sync(ALL, v, distance));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = v;
  __syncthreads();
  v = of_warp[0];
  for (u32 warp = 1; warp < blockDim.x / 32; warp++) v = combine(v, of_warp[warp]);
  return v;
}

// A value as 64 bits. Every NaN gives the same bits; wide integers and vectors are folded.
template <class T> FN u64 bits(T v) {
  if constexpr (requires { v[0]; }) {
    u64 h = 0;
    FOR(i, __builtin_vectorelements(T)) h = (h ^ h >> 31) * 1000003 + bits(v[i]);
    return h;
  } else if constexpr (__is_same(T, double))
    return v != v ? ~0ull : __builtin_bit_cast(u64, v);
  else if constexpr (__is_same(T, float))
    return v != v ? ~0ull : __builtin_bit_cast(u32, v);
  else if constexpr (__is_same(T, f16) || __is_same(T, bf16))
    return v != v ? ~0ull : __builtin_bit_cast(u16, v);
  else if constexpr (sizeof(T) > 8)
    return u64(v) + u64(v >> 64) * 1000003;
  else
    return u64(v);
}

// A thread's results: value K of thread T is at [K * threads + T]. After rewind(), further values
// are hashed into the same rows, so a wrong row still names the expression that went wrong.
struct Log {
  u64 *first, *next;
  u32 threads;
  FN Log(u64 *out) : first(out + global_id()), next(first), threads(block_size() * gridDim.x * gridDim.y * gridDim.z) {}
  FN void rewind() { next = first; }
  FN void put(u64 v) {
#ifdef NATIVE
    native_logged(next);
#endif
    *next = (*next ^ *next >> 29) * 0x9e3779b97f4a7c15 + v;
    next += threads;
  }
  template <class... T> FN void operator()(T... v) { (put(bits(v)), ...); }
};
