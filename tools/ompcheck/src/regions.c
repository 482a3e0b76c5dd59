// Target regions that each take one array of N zeros. Their answers, which are in main.go,
// do not depend on the number of teams or threads.
#define N 300
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_level(void);

void spmd(long *out) {
#pragma omp target teams distribute parallel for is_device_ptr(out)
  for (int i = 0; i < N; i++) out[i] += (long)i * i;
}

// The sum is the first element of the array.
void reduction(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += (long)i * i;
}

void serial(long *out) {
#pragma omp target teams distribute is_device_ptr(out)
  for (int row = 0; row < N / 10; row++) {
    long powers[10] = {1};
    for (int i = 1; i < 10; i++) powers[i] = powers[i - 1] * row;
    for (int i = 0; i < 10; i++) out[row * 10 + i] += powers[(i + row) % 10];
  }
}

// The main thread shares its locals with two parallel loops.
void generic(long *out) {
#pragma omp target teams distribute is_device_ptr(out)
  for (int row = 0; row < N / 100; row++) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++) sum += row + i;
    long twice = 2 * sum;
#pragma omp parallel for
    for (int i = 0; i < 100; i++) out[row * 100 + i] += twice + i;
  }
}

void dynamic(long *out) {
#pragma omp target parallel for schedule(dynamic, 4) is_device_ptr(out)
  for (int i = 0; i < N; i++) out[i] += i;
}

// What the last thread writes is seen by all after a barrier.
void barrier(long *out) {
#pragma omp target is_device_ptr(out)
  {
    long message = 0;
    out[0] = 1;
#pragma omp parallel
    {
      if (omp_get_thread_num() == omp_get_num_threads() - 1) message = 7;
#pragma omp barrier
#pragma omp for
      for (int i = 1; i < N; i++) out[i] += message;
    }
  }
}

void nested(long *out) {
#pragma omp target teams distribute parallel for is_device_ptr(out)
  for (int row = 0; row < N / 10; row++) {
#pragma omp parallel for
    for (int i = 0; i < 10; i++) out[row * 10 + i] += omp_get_level() * omp_get_num_threads();
  }
}

// The state changes from one region to the next.
void levels(long *out) {
#pragma omp target is_device_ptr(out)
  for (int round = 0; round < 3; round++) {
    out[round * 100] = omp_get_level() + 1;
#pragma omp parallel for if (round != 1) num_threads(32)
    for (int i = 1; i < 100; i++) out[round * 100 + i] += omp_get_level() + (omp_get_num_threads() <= 32);
  }
}

// A region with fewer threads than its team has barriers that the others must not pass.
void narrow(long *out) {
#pragma omp target is_device_ptr(out)
  {
#pragma omp parallel num_threads(32)
    for (int round = 0; round < 10; round++) {
#pragma omp for
      for (int i = 0; i < N; i++) out[i] += 1;
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) out[i] *= 2;
  }
}

#pragma omp declare target
static __attribute__((noinline)) void increment(long *p) { *p += 1; }
#pragma omp end declare target

// Sequential code updates memory once, however many threads run it, and branches on what it reads.
void updates(long *out) {
#pragma omp target is_device_ptr(out)
  while (out[0] < 5) {
    long before = out[0], last = 0;
    increment(out);
    if (before % 2 == 0) continue;
#pragma omp parallel for lastprivate(last)
    for (int i = 2; i < N; i++) last = out[i] += before;
    out[1] += last;
  }
}
