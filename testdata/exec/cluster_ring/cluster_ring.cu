// Blocks of a cluster read, write and atomically update one another's shared memory.
// run: grid=8 block=32 cluster=4
// args: x=u32*256 log
#include "../kit.h"

KERNEL CLUSTER(4, 1, 1) cluster_ring(const u32 *x, u64 *out) {
  Log o(out);
  u32 t = global_id();
  __shared__ u32 mine[32], inbox[32], total;
  u32 l = threadIdx.x, r = cluster_rank();
  mine[l] = x[t];
  if (l == 0) total = r;
  cluster_sync();
  u32 v = cluster_map(mine, (r + 1) % cluster_size())[31 - l];
  cluster_map(inbox, (r + 2) % 4)[l ^ 5] = v * 3 + r;
  atomicAdd(cluster_map(&total, v % 4), v);
  cluster_sync();
  o(r, v, inbox[l], total);
}
