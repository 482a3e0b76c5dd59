// clang++-22 -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nogpuinc -nogpulib -O2 -g --cuda-noopt-device-debug
//   -Xclang -disable-llvm-passes -Xclang -target-sdk-version=12.9 -fdebug-compilation-dir=. -S -emit-llvm scopes.cu
#define DEVICE __attribute__((device))
enum Step { Back = -2, Forth = 300 };
struct Base { short id; };
struct Item : Base {
  float weights[2][3];
  unsigned kind : 3, mark : 4;
  const Item *next;
  DEVICE int scaled(int by) const { int product = (id ^ by) * by; return product; }
};
namespace limits { __attribute__((constant)) int most = 100; }

extern "C" __attribute__((global)) void k(int *out, int n, Step step) {
  __attribute__((shared)) Item item;
  item.id = 3;
  int total = 0;
  for (int i = 0; i < n; i++) total += item.scaled(i) + step;
  *out = total < limits::most ? total : limits::most;
}
