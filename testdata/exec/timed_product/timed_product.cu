// A matrix product in 64x64 tiles, with a 4x4 patch of the result in each thread's registers.
// run: block=16,16
// args: i32:64 a=f32*4096/-1..1 b=f32*4096/-1..1 f32[4096]
// timed: grid=64,64 i32:4096 f32[16777216] f32[16777216] f32[16777216]
#include "../kit.h"

constexpr u32 tile = 64, depth = 16, patch = 4;
KERNEL timed_product(u32 n, const float *__restrict a, const float *__restrict b, float *__restrict c) {
  __shared__ float left[depth][tile + 1], right[depth][tile];
  u32 x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y * patch, column = blockIdx.x * tile + x * patch;
  float sum[patch][patch] = {};
  for (u32 first = 0; first < n; first += depth) {
    FOR(i, patch) {
      left[x][y * patch + i] = a[(row + i) * n + first + x];
      right[y][x * patch + i] = b[(first + y) * n + column + i];
    }
    __syncthreads();
    FOR(k, depth) FOR(i, patch) FOR(j, patch) {
      sum[i][j] = __builtin_fmaf(left[k][y * patch + i], right[k][x * patch + j], sum[i][j]);
    }
    __syncthreads();
  }
  FOR(i, patch) FOR(j, patch) c[(row + i) * n + column + j] = sum[i][j];
}
