#include "support.h"

void in_openmp(int threads, body_fn body)
{
    long sum = 0;
#pragma omp parallel for num_threads(threads) schedule(static, 1) reduction(+ : sum)
    for (int i = 0; i < threads; i++) {
        work(1);
        if (i == threads - 1)
            body();
        sum += i;
    }
    say("OpenMP summed", sum);
}
