// Shuffles, votes, matches and reductions, in the full warp and in divergent halves.
// run: block=64
// args: x=u32*64 log
#include "../kit.h"

KERNEL warp_divergent(const u32 *x, u64 *out) {
  Log o(out);
  u32 t = global_id();
  u32 v = x[t];
  o(__shfl_sync(ALL, v, v % 32));
  o(__shfl_up_sync(ALL, v, 3, 8));
  o(__shfl_down_sync(ALL, v * 0.5, 5, 16));
  o(__shfl_xor_sync(ALL, u64(v) * v, 9));
  u32 odd = __ballot_sync(ALL, v & 1);
  o(odd);
  if (v & 1) {
    o(__shfl_sync(odd, v, __builtin_ffs(odd) - 1));
    o(__reduce_add_sync(odd, v));
    o(__match_any_sync(odd, v % 5));
    o(__all_sync(odd, v > 1 << 28));
  } else {
    o(__reduce_min_sync(~odd, i32(v)));
    o(__ballot_sync(~odd, v & 2) & ~odd);
    o(__any_sync(~odd, v % 23 == 0));
    o(__reduce_max_sync(~odd, v));
  }
  u32 peers = __match_any_sync(ALL, u64(v % 3) << 40);
  o(peers);
  o(__reduce_xor_sync(peers, v));
  int same;
  o(__match_all_sync(ALL, t / 40, &same));
  o(same);
}
