// Each thread writes to its own copy of a by-value parameter; no other thread sees it.
// run: grid=2 block=64
// args: byval:p=u32*9 x=u32*128 log
#include "../kit.h"

struct P {
  u32 count;
  u32 v[8];
};
KERNEL byval_write(P p, const u32 *x, u64 *out) {
  Log o(out);
  u32 t = global_id();
  o(p.v[t % 8]);
  p.count += t;
  if (t % 3) p.v[x[t] % 8] ^= x[t];
  __syncthreads();
  o(p.count);
  FOR(i, 8) o(p.v[i]);
}
