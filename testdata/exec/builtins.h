// The CUDA built-ins that the cases use, on top of Clang's. With these no case
// needs the CUDA headers, so its IR holds only code written for it.
#pragma once

FN int __syncthreads_count(int p) { return __nvvm_bar0_popc(p); }
FN int __syncthreads_and(int p) { return __nvvm_bar0_and(p); }
FN int __syncthreads_or(int p) { return __nvvm_bar0_or(p); }

// Shuffles a value of one or two words.
template <class T, class Shuffle> FN T by_words(T v, Shuffle shuffle) {
  int words[sizeof v / 4];
  __builtin_memcpy(words, &v, sizeof v);
  for (int &word : words) word = shuffle(word);
  __builtin_memcpy(&v, words, sizeof v);
  return v;
}
#define SHUFFLE(name, mode, clamp)                                                                                     \
  template <class T> FN T name(u32 m, T v, u32 lane, u32 width = 32) {                                                 \
    return by_words(v, [=](int word) { return __nvvm_shfl_sync_##mode##_i32(m, word, lane, (32 - width) << 8 | clamp); }); \
  }
SHUFFLE(__shfl_sync, idx, 31)
SHUFFLE(__shfl_up_sync, up, 0)
SHUFFLE(__shfl_down_sync, down, 31)
SHUFFLE(__shfl_xor_sync, bfly, 31)

FN u32 __ballot_sync(u32 m, int p) { return __nvvm_vote_ballot_sync(m, p); }
FN int __all_sync(u32 m, int p) { return __nvvm_vote_all_sync(m, p); }
FN int __any_sync(u32 m, int p) { return __nvvm_vote_any_sync(m, p); }
FN u32 __match_any_sync(u32 m, u32 v) { return __nvvm_match_any_sync_i32(m, v); }
FN u32 __match_any_sync(u32 m, u64 v) { return __nvvm_match_any_sync_i64(m, v); }
FN u32 __match_all_sync(u32 m, u32 v, int *p) { return __nvvm_match_all_sync_i32p(m, v, p); }
FN u32 __reduce_add_sync(u32 m, u32 v) { return __nvvm_redux_sync_add(v, m); }
FN i32 __reduce_min_sync(u32 m, i32 v) { return __nvvm_redux_sync_min(v, m); }
FN u32 __reduce_max_sync(u32 m, u32 v) { return __nvvm_redux_sync_umax(v, m); }
FN u32 __reduce_xor_sync(u32 m, u32 v) { return __nvvm_redux_sync_xor(v, m); }

#define ATOMIC(name, operation)                                                                                        \
  template <class T> FN T atomic##name(T *p, __typeof__(*p) v) { return __atomic_fetch_##operation(p, v, __ATOMIC_RELAXED); }
ATOMIC(Add, add)
ATOMIC(Sub, sub)
ATOMIC(Min, min)
ATOMIC(Max, max)
ATOMIC(Or, or)
ATOMIC(Xor, xor)
FN u32 atomicInc(u32 *p, u32 v) { return __nvvm_atom_inc_gen_ui(p, v); }
FN u32 atomicDec(u32 *p, u32 v) { return __nvvm_atom_dec_gen_ui(p, v); }
FN u32 atomicCAS(u32 *p, u32 old, u32 v) { return __nvvm_atom_cas_gen_i((int *)p, old, v); }

FN float fast_exp2(float x) { return __nvvm_ex2_approx_f(x); }
FN float fast_rsqrt(float x) { return __nvvm_rsqrt_approx_f(x); }
