// Piecewise polynomials in a 2 KB by-value parameter, read through a function that is
// not inlined. A compiler that copies the parameter for each thread is many times slower.
// run: grid=2 block=256
// args: byval:table=f32*512/-1..1 x=f32*512/0..1 f32[512]
// timed: grid=65536 byval:table.npy f32[16777216] f32[16777216]
#include "../kit.h"

constexpr u32 pieces = 64, terms = 8;
struct Table {
  float coefficients[pieces][terms];
};
static NOINLINE float evaluate(const Table &table, u32 piece, float x) {
  float y = 0;
  FOR(i, terms) y = __builtin_fmaf(y, x, table.coefficients[piece][i]);
  return y;
}
KERNEL timed_byval(Table table, const float *__restrict x, float *__restrict y) {
  y[global_id()] = evaluate(table, global_id() / 32 % pieces, x[global_id()]);
}
